#include "hexflux/geometry/locate.hpp"

#include <algorithm>
#include <numeric>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

constexpr int kMostNewtonSteps = 30;
constexpr double kRoundOffDistance = 1e-9;

// A curved element bulges past its nodes, by less than this part of its size.
constexpr double kBulge = 0.25;

struct Candidate {
    double outside = HUGE_VAL;
    std::int64_t index = 0;
    size_t point = 0;
    Vec position = {};
    ReferencePoint place = {};

    bool beats(const Candidate& other) const {
        return std::pair(outside, index) < std::pair(other.outside, other.index);
    }
};

// Newton's method, kept within the element: for a point outside, it ends on the nearest face.
Candidate invert(const Mesh& mesh, int element, const Vec& wanted, double size) {
    const Points nodes = equispaced(mesh.lattice.n);
    Candidate found{.index = mesh.indices[element], .place = {element}};
    Vec& at = found.place.at;
    for (int step = 0; step < kMostNewtonSteps; ++step) {
        const std::array values{interpolation(nodes, {at[0]}), interpolation(nodes, {at[1]}),
                                interpolation(nodes, {at[2]})};
        const std::array<const Matrix*, 3> axes{values.data(), &values[1], &values[2]};
        found.position = apply_tensor(mesh.dims(), axes, mesh.nodes_of(element).data())[0];
        Tangents tangents{Vec(), Vec(), Vec(0, 0, 1)};
        for (int axis = 0; axis < mesh.dims(); ++axis) {
            const Matrix slopes = differentiation(nodes, {at[axis]});
            auto along = axes;
            along[axis] = &slopes;
            tangents[axis] = apply_tensor(mesh.dims(), along, mesh.nodes_of(element).data())[0];
        }
        const Metric metric = affine_metric(tangents);
        const Vec before = at;
        for (int axis = 0; axis < mesh.dims() && metric.jacobian > 0; ++axis) {
            at[axis] = std::clamp(
                at[axis] + dot(metric.areas[axis], wanted - found.position) / metric.jacobian, -1.0,
                1.0);
        }
        if (norm(at - before) < 1e-14) break;
    }
    found.outside = norm(wanted - found.position) / size;
    if (found.outside < kRoundOffDistance) found.outside = 0;
    return found;
}

std::vector<Candidate> local_candidates(const Mesh& mesh, const std::vector<Vec>& points) {
    std::vector<size_t> by_x(points.size());
    std::iota(by_x.begin(), by_x.end(), 0);
    const auto x_of = [&](size_t point) { return points[point][0]; };
    std::ranges::sort(by_x, {}, x_of);
    std::vector<Candidate> best(points.size());
    for (int element = 0; element < mesh.size(); ++element) {
        Vec low = mesh.nodes_of(element)[0];
        Vec high = low;
        for (const Vec& node : mesh.nodes_of(element)) {
            for (int axis = 0; axis < 3; ++axis) {
                low[axis] = std::min(low[axis], node[axis]);
                high[axis] = std::max(high[axis], node[axis]);
            }
        }
        const double size = std::ranges::max(high - low);
        const double margin = kBulge * size;
        for (auto next = std::ranges::lower_bound(by_x, low[0] - margin, {}, x_of);
             next != by_x.end() && x_of(*next) <= high[0] + margin; ++next) {
            const Vec& point = points[*next];
            const auto within = [&](int axis) {
                return point[axis] >= low[axis] - margin && point[axis] <= high[axis] + margin;
            };
            if (best[*next].outside == 0 || !within(1) || !within(2)) continue;
            Candidate candidate = invert(mesh, element, point, size);
            candidate.point = *next;
            if (candidate.beats(best[*next])) best[*next] = candidate;
        }
    }
    std::erase_if(best, [](const Candidate& candidate) { return candidate.outside == HUGE_VAL; });
    return best;
}

}  // namespace

std::vector<Location> locate(const Communicator& comm, const Mesh& mesh,
                             const std::vector<Vec>& points) {
    const std::vector<Candidate> own = local_candidates(mesh, points);
    std::vector<Candidate> best(points.size());
    for (const Candidate& candidate : Route(comm, std::vector<int>(own.size())).forward(own)) {
        if (candidate.beats(best[candidate.point])) best[candidate.point] = candidate;
    }
    MPI_Bcast(best.data(), static_cast<int>(best.size() * sizeof(Candidate)), MPI_BYTE, 0,
              comm.handle());

    std::vector<Location> locations(points.size());
    for (size_t i = 0; i < points.size(); ++i) locations[i] = {best[i].outside, best[i].position};
    for (const Candidate& candidate : own) {
        if (candidate.index == best[candidate.point].index)
            locations[candidate.point].local = candidate.place;
    }
    return locations;
}

}  // namespace hexflux
