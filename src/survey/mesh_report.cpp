#include "hexflux/survey/mesh_report.hpp"

#include <algorithm>
#include <iterator>
#include <mutex>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

int highest_order(const Mesh& mesh) {
    return std::ranges::max(mesh.parts, {}, &MeshPart::order).order;
}

void report_hanging_faces(const Communicator& comm, const Mesh& mesh) {
    std::vector<std::int64_t> by_pieces(5);
    for (int element = 0; element < mesh.size(); ++element) {
        for (int face = 0; face < mesh.shape_of(element).face_count(); ++face)
            ++by_pieces[mesh.pieces_of(element, face)];
    }
    by_pieces = comm.sums(by_pieces);
    Names kinds;
    if (by_pieces[2] > 0) kinds.push_back(counted(by_pieces[2], "face") + " in halves");
    if (by_pieces[4] > 0) kinds.push_back(counted(by_pieces[4], "face") + " in quarters");
    note("hanging   {}", join(kinds));
}

}  // namespace

std::string describe_elements(const PerShape<std::int64_t>& counts) {
    const Shapes shapes = counts.shapes();
    std::string text;
    for (const Shape* shape : shapes) {
        if (shape != shapes.front()) text += shape == shapes.back() ? " and " : ", ";
        text +=
            fmt::format("{} {}", counts[*shape], counts[*shape] == 1 ? shape->noun : shape->plural);
    }
    return text;
}

void print_periodic_motions(const PeriodicMotions& motions, int dims) {
    for (const auto& [name, motion] : motions)
        note("periodic  {}: {}", name, motion.describe(dims));
}

void print_mesh(const Mesh& mesh) {
    note("mesh      {}: {} of geometric order {}", mesh.file,
         describe_elements(mesh.per_shape([](const MeshPart& part) { return part.total; })),
         highest_order(mesh));
    print_periodic_motions(mesh.motions, mesh.dims());
    for (const Zone& zone : mesh.zones) {
        if (mesh.zones.size() == 1) break;
        note("zone      {}{}, with {}", zone.name,
             zone.sectors > 1 ? fmt::format(": one of {:.6g} sectors", zone.sectors) : "",
             zone.boundaries.empty() ? "no boundary" : abridged(zone.boundaries));
    }
    if (mesh.chord)
        note("length    {:.6g}, with moments about {}", mesh.chord->length,
             format_position(mesh.chord->centre, mesh.dims()));
}

void report_extent(const Communicator& comm, const Mesh& mesh) {
    Bounds bounds;
    for (const Vec& node : mesh.nodes) bounds.add(node);
    for (int axis = 0; axis < 3; ++axis) {
        bounds.low[axis] = comm.min(bounds.low[axis]);
        bounds.high[axis] = comm.max(bounds.high[axis]);
    }
    note("extent    from {} to {}", format_position(bounds.low, mesh.dims()),
         format_position(bounds.high, mesh.dims()));
}

void report_quality(const Communicator& comm, const Mesh& mesh, Precision precision) {
    const auto rules = mesh.per_shape(PointSet::volume_rule_with_edges);
    const auto maps = element_maps(mesh, [&](const Shape& shape) { return rules[shape]; });
    ExactSum volume;
    std::mutex adding;
    std::vector<double> ratios(mesh.size());
    in_parallel(mesh.size(), [&](size_t begin, size_t end) {
        ExactSum part;
        for (size_t element = begin; element < end; ++element) {
            const Shape& shape = mesh.shape_of(element);
            const std::vector<double>& weights = rules[shape].weights;
            const std::vector<double> jacobians = maps[shape].jacobians(mesh.nodes_of(element));
            for (size_t i = 0; i < weights.size(); ++i) part.add(weights[i] * jacobians[i]);
            ratios[element] = std::ranges::min(jacobians) / std::ranges::max(jacobians);
        }
        const std::scoped_lock lock(adding);
        volume += part;
    });
    Extreme distortion;
    Extreme aspect;
    Extreme shortness;
    std::uint64_t curved = 0;
    for (int element = 0; element < mesh.size(); ++element) {
        distortion.consider(-ratios[element], mesh, element);
        const std::vector<double> edges = mesh.edge_lengths(element);
        aspect.consider(std::ranges::max(edges) / std::ranges::min(edges), mesh, element);
        shortness.consider(-std::ranges::min(edges), mesh, element);
        curved += affine_tangents(mesh, element, precision) ? 0 : 1;
    }
    distortion = distortion.over(comm);
    aspect = aspect.over(comm);
    shortness = shortness.over(comm);
    note("quality   {} {:.6g}; {} not affine", mesh.dims() == 2 ? "area" : "volume",
         comm.sum(volume), counted(static_cast<std::int64_t>(comm.sum(curved)), "element"));
    note("          least ratio of Jacobians {:.3g}, in {}", -distortion.value,
         distortion.place(mesh.dims()));
    note("          greatest aspect ratio {:.3g}, in {}", aspect.value, aspect.place(mesh.dims()));
    note("          shortest edge {:.3g}, in {}", -shortness.value, shortness.place(mesh.dims()));
    if (distortion.value >= 0)
        warn("{}: {} is flat or folded at its edge, which costs accuracy there", mesh.file,
             distortion.place(mesh.dims()));
    if (mesh.has_hanging_faces()) report_hanging_faces(comm, mesh);
}

void report_boundaries(const Communicator& comm, const Mesh& mesh,
                       const std::vector<BoundaryCondition>& conditions) {
    const int order = highest_order(mesh);
    const auto evaluators = face_evaluators(mesh, 2 * order, [&](const Shape& face) {
        return PointSet::collapsed_gauss(face, 4 * order + 3);
    });
    std::vector<ExactSum> areas(mesh.boundaries.size());
    std::vector<std::uint64_t> counts(areas.size());
    for (int element = 0; element < mesh.size(); ++element) {
        const FaceEvaluator& evaluate = evaluators[mesh.shape_of(element)];
        const auto links = mesh.links_of(element);
        for (int face = 0; face < std::ssize(links); ++face) {
            if (!links[face].is_boundary()) continue;
            ++counts[links[face].boundary];
            const auto points = evaluate(mesh.nodes_of(element), face);
            for (size_t q = 0; q < points.size(); ++q)
                areas[links[face].boundary].add(evaluate.targets(face).weights[q] *
                                                norm(points[q].area));
        }
    }

    for (size_t b = 0; b < areas.size(); ++b) {
        const auto faces = static_cast<std::int64_t>(comm.sum(counts[b]));
        note("boundary  {}: {}{}, {} {:.6g}", mesh.boundaries[b],
             conditions.empty() ? "" : conditions[b].type->name + ", ", counted(faces, "face"),
             mesh.dims() == 2 ? "length" : "area", comm.sum(areas[b]));
    }
}

}  // namespace hexflux
