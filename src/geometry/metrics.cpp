#include "hexflux/geometry/metrics.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"

namespace hexflux {

Metric affine_metric(const Tangents& t) {
    return {{cross(t[1], t[2]), cross(t[2], t[0]), cross(t[0], t[1])}, jacobian(t)};
}

MetricEvaluator::MetricEvaluator(const Lattice& nodes, int order, const Points& targets)
    : dims_(nodes.dims),
      sampler_(nodes, equispaced(order + 1)),
      derivative_(differentiation(equispaced(order + 1), equispaced(order + 1))),
      to_targets_(interpolation(equispaced(order + 1), targets)) {}

std::vector<Metric> MetricEvaluator::operator()(std::span<const Vec> nodes) const {
    // The curl form does not depend on the origin, and has least round-off about the element's
    // centre.
    std::vector<Vec> centred(nodes.begin(), nodes.end());
    const Vec middle = centre(nodes);
    for (Vec& node : centred) node = node - middle;
    const std::vector<Vec> x = sampler_.positions(centred);
    const auto slope = [&](const std::vector<Vec>& values, int axis) {
        return apply_to_lines<Vec>(derivative_, power(derivative_.rows(), axis), values);
    };

    const std::array tangents{slope(x, 0), slope(x, 1),
                              dims_ == 3 ? slope(x, 2) : std::vector(x.size(), Vec(0, 0, 1))};
    std::vector<double> jacobians(x.size());
    std::array<std::vector<Vec>, 3> moments;
    for (size_t i = 0; i < x.size(); ++i)
        jacobians[i] = jacobian({tangents[0][i], tangents[1][i], tangents[2][i]});
    for (int axis = 0; axis < 3 && dims_ == 3; ++axis) {
        moments[axis].resize(x.size());
        for (size_t i = 0; i < x.size(); ++i) moments[axis][i] = cross(x[i], tangents[axis][i]);
    }

    jacobians = apply_tensor(dims_, to_targets_, jacobians.data());
    std::vector<Metric> metrics(jacobians.size());
    for (size_t i = 0; i < metrics.size(); ++i) metrics[i].jacobian = jacobians[i];
    for (int axis = 0; axis < dims_; ++axis) {
        const int j = (axis + 1) % 3;
        const int k = (axis + 2) % 3;
        std::vector<Vec> areas = dims_ == 3 ? slope(moments[k], j) : tangents[j];
        const std::vector<Vec> other = dims_ == 3 ? slope(moments[j], k) : tangents[k];
        for (size_t i = 0; i < x.size(); ++i)
            areas[i] = dims_ == 3 ? 0.5 * (areas[i] - other[i]) : cross(areas[i], other[i]);
        areas = apply_tensor(dims_, to_targets_, areas.data());
        for (size_t i = 0; i < metrics.size(); ++i) metrics[i].areas[axis] = areas[i];
    }
    return metrics;
}

FaceEvaluator::FaceEvaluator(const Lattice& nodes, int order, const Points& targets)
    : dims_(nodes.dims),
      metrics_(nodes, order, equispaced(order + 1)),
      nodes_along_(interpolation(equispaced(nodes.n), targets)),
      metrics_along_(interpolation(equispaced(order + 1), targets)),
      nodes_across_{interpolation(equispaced(nodes.n), {-1}),
                    interpolation(equispaced(nodes.n), {1})},
      metrics_across_{interpolation(equispaced(order + 1), {-1}),
                      interpolation(equispaced(order + 1), {1})} {}

std::vector<FaceEvaluator::Point> FaceEvaluator::operator()(std::span<const Vec> nodes,
                                                            int face) const {
    const int axis = face / 2;
    const int side = face % 2;
    std::vector<Vec> areas;
    for (const Metric& metric : metrics_(nodes))
        areas.push_back((2 * side - 1) * metric.areas[axis]);
    areas = apply_along(dims_, axis, metrics_across_[side], metrics_along_, areas.data());
    const std::vector<Vec> positions =
        apply_along(dims_, axis, nodes_across_[side], nodes_along_, nodes.data());
    std::vector<Point> points(areas.size());
    for (size_t i = 0; i < points.size(); ++i) points[i] = {positions[i], areas[i]};
    return points;
}

std::optional<Tangents> affine_tangents(const Mesh& mesh, int element, Precision precision) {
    // Gmsh leaves noise of about 1e-12 in straight meshes.
    return affine_tangents(mesh.lattice, mesh.nodes_of(element),
                           precision == Precision::float32 ? 3e-8 : 2e-11);
}

void require_positive_jacobian(const Mesh& mesh, int element, std::span<const Metric> metrics) {
    if (std::all_of(metrics.begin(), metrics.end(),
                    [](const Metric& metric) { return metric.jacobian > 0; }))
        return;
    throw InputError(
        "{}: element {} at {} is tangled, or too curved for this order: its volume is not positive "
        "at every solution point",
        mesh.file, mesh.labels[element],
        format_position(centre(mesh.nodes_of(element)), mesh.dims()));
}

}  // namespace hexflux
