#include "hexflux/system/wall_samples.hpp"

#include <algorithm>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

namespace {

struct Search {
    WallLayer layer;
    int boundary;
    std::optional<ReferencePoint> place = {};  // On this rank.
    bool is_outside = false;
};

// A point on an element's face may be another rank's.
bool is_well_inside(const Mesh& mesh, const Location& found) {
    return found.place && found.outside == 0 &&
           mesh.shape_of(found.place->element).outside(found.place->at) < -1e-6;
}

void report_samples_outside(const Communicator& comm, const Problem& problem,
                            const std::vector<Search>& searches) {
    std::vector<std::int64_t> counts(2 * problem.boundaries.size());
    for (const Search& search : searches)
        ++counts[2 * search.boundary + (search.is_outside ? 1 : 0)];
    counts = comm.sums(counts);
    for (size_t b = 0; b < problem.boundaries.size(); ++b) {
        const BoundaryCondition& wall = problem.boundaries[b];
        const std::int64_t outside = counts[2 * b + 1];
        if (outside == 0 || !wall.wall_model || !wall.wall_model->sample_height) continue;
        const std::string what =
            fmt::format("{}: in [{}{}], sample-height = {} is outside the mesh at {} of {} points",
                        wall.place, kBoundaryPrefix, wall.name, *wall.wall_model->sample_height,
                        outside, outside + counts[2 * b]);
        if (outside > counts[2 * b]) throw InputError("{}", what);
        warn("{}, which sample at the top of the first element instead", what);
    }
}

}  // namespace

WallSamples::WallSamples(const Communicator& comm, const Mesh& mesh, const Problem& problem) {
    const PerShape<NodalBasis> bases = node_bases(mesh);
    const PerKind kinds = solution_bases(mesh, problem);
    std::vector<Search> searches;
    for (int b = 0; b < std::ssize(problem.boundaries); ++b) {
        const std::optional<WallModel>& model = problem.boundaries[b].wall_model;
        if (!model) continue;
        for (const ElementFace side : mesh.faces_on(b)) {
            const Shape& shape = mesh.shape_of(side.element);
            const PointSet& rule = kinds.problem_of(side.element).face_rule(mesh.face_shape(side));
            finest_level = std::min(finest_level, mesh.level_of(side.element));
            int q = 0;
            for (const ReferencePoint& place :
                 lattice_places(shape, rule, side.element, side.face)) {
                const WallLayer layer(mesh, bases[shape], place);
                searches.push_back({layer, b});
                points.push_back({side, q++, layer.sample_height(model->sample_height)});
            }
        }
    }
    finest_level = static_cast<int>(comm.min(finest_level));
    const auto target = [&](size_t i) { return searches[i].layer.above(points[i].height); };
    if (!points.empty()) {
        const Locator locator(mesh);
        in_parallel(points.size(), [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) {
                if (const Location found = locator.find(target(i)); is_well_inside(mesh, found))
                    searches[i].place = found.place;
            }
        });
    }

    // All the ranks look for the rest.
    struct Request {
        Vec target;
        int rank;
        int point;
    };
    std::vector<Request> own;
    for (int i = 0; i < std::ssize(points); ++i) {
        if (!searches[i].place) own.push_back({target(i), comm.rank(), i});
    }
    const std::vector<Request> requests = comm.concatenate(own);
    std::vector<Vec> targets(requests.size());
    std::ranges::transform(requests, targets.begin(), &Request::target);
    const std::vector<Location> locations =
        targets.empty() ? std::vector<Location>{} : locate(comm, mesh, Locator(mesh), targets);
    std::vector<ReferencePoint> for_others;
    std::vector<int> ranks;
    std::vector<int> numbers;
    for (size_t i = 0; i < requests.size(); ++i) {
        const auto& [position, rank, point] = requests[i];
        const std::optional<ReferencePoint>& place = locations[i].place;
        const bool is_outside = locations[i].outside > kSnappingDistance;
        if (rank == comm.rank()) {
            searches[point].is_outside = is_outside;
            searches[point].place = is_outside ? searches[point].layer.top : place;
            if (is_outside) points[point].height = searches[point].layer.thickness;
        } else if (place && !is_outside) {
            for_others.push_back(*place);
            ranks.push_back(rank);
            numbers.push_back(point);
        }
    }
    report_samples_outside(comm, problem, searches);

    for (size_t i = 0; i < points.size(); ++i) {
        points[i].sample = static_cast<int>(places.size());
        if (const auto& place = searches[i].place) places.push_back(*place);
    }
    places.insert(places.end(), for_others.begin(), for_others.end());
    exported = for_others.size();
    if (!comm.any(exported > 0)) return;
    for (const int point : route.emplace(comm, ranks).forward(numbers))
        points[point].sample = static_cast<int>(places.size() + imported++);
}

}  // namespace hexflux
