#include "hexflux/run/mesh_report.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/cell_type.hpp"

namespace hexflux {

void print_periodic_motions(const PeriodicMotions& motions, int dims) {
    for (const auto& [name, motion] : motions)
        note("periodic  {}: {}", name, motion.describe(dims));
}

void print_mesh(const Mesh& mesh) {
    note("mesh      {}: {} {} of geometric order {}", mesh.file, mesh.total,
         plural_of(tensor_shape(mesh.dims())), mesh.lattice.n - 1);
    print_periodic_motions(mesh.motions, mesh.dims());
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
    const Quadrature rule = quadrature(PointFamily::gauss_lobatto, 2 * mesh.lattice.n);
    const std::vector<double> weights = rule.tensor_weights(mesh.dims());
    const ElementMap map(mesh.lattice, rule.points);
    const Lattice corners{mesh.dims(), 2};
    Extreme distortion;
    Extreme aspect;
    Extreme shortness;
    ExactSum volume;
    std::uint64_t curved = 0;
    for (int element = 0; element < mesh.size(); ++element) {
        const auto nodes = mesh.nodes_of(element);
        const std::vector<double> jacobians = map.jacobians(nodes);
        for (size_t i = 0; i < weights.size(); ++i) volume.add(weights[i] * jacobians[i]);
        distortion.consider(-std::ranges::min(jacobians) / std::ranges::max(jacobians), mesh,
                            element);
        std::vector<double> edges;
        for (int axis = 0; axis < mesh.dims(); ++axis) {
            for (int q = 0; q < corners.face_points(); ++q) {
                edges.push_back(norm(nodes[mesh.lattice.corner(corners.on_line(axis, q, 1))] -
                                     nodes[mesh.lattice.corner(corners.on_line(axis, q, 0))]));
            }
        }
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
}

void report_boundaries(const Communicator& comm, const Mesh& mesh,
                       const std::vector<BoundaryCondition>& conditions) {
    const Quadrature rule = quadrature(PointFamily::gauss_legendre, 2 * mesh.lattice.n);
    const std::vector<double> weights = rule.tensor_weights(mesh.dims() - 1);
    const FaceEvaluator evaluate(mesh.lattice, 2 * mesh.lattice.n - 2, rule.points);
    std::vector<ExactSum> areas(mesh.boundaries.size());
    std::vector<std::uint64_t> counts(areas.size());
    for (size_t i = 0; i < mesh.links.size(); ++i) {
        if (!mesh.links[i].is_boundary()) continue;
        ++counts[mesh.links[i].boundary];
        const auto points = evaluate(mesh.nodes_of(i / mesh.lattice.faces()),
                                     static_cast<int>(i % mesh.lattice.faces()));
        for (size_t q = 0; q < points.size(); ++q)
            areas[mesh.links[i].boundary].add(weights[q] * norm(points[q].area));
    }

    for (size_t b = 0; b < areas.size(); ++b) {
        const auto faces = static_cast<std::int64_t>(comm.sum(counts[b]));
        note("boundary  {}: {}{}, {} {:.6g}", mesh.boundaries[b],
             conditions.empty() ? "" : conditions[b].type->name + ", ", counted(faces, "face"),
             mesh.dims() == 2 ? "length" : "area", comm.sum(areas[b]));
    }
}

}  // namespace hexflux
