#include "hexflux/geometry/metrics.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

// The curl form does not depend on the origin, and has least round-off about the nodes' centre.
std::vector<Vec> centred(std::span<const Vec> nodes) {
    std::vector<Vec> moved(nodes.begin(), nodes.end());
    const Vec middle = centre(nodes);
    for (Vec& node : moved) node = node - middle;
    return moved;
}

std::vector<Vec> crossed(std::vector<Vec> a, const std::vector<Vec>& b) {
    for (size_t i = 0; i < a.size(); ++i) a[i] = cross(a[i], b[i]);
    return a;
}

/// The cross product of the tangents along two axes, as the curl of a polynomial.
std::vector<Vec> curl_form(const std::vector<Vec>& x, const std::vector<Vec>& first,
                           const std::vector<Vec>& second, const Operator& along_first,
                           const Operator& along_second) {
    std::vector<Vec> areas = along_first(crossed(x, second));
    const std::vector<Vec> other = along_second(crossed(x, first));
    for (size_t i = 0; i < x.size(); ++i) areas[i] = 0.5 * (areas[i] - other[i]);
    return areas;
}

/// The flux of a frame's velocity through the area that two tangents span, by Stokes's theorem. In
/// 2D one of them is along z, and has a null derivative.
std::vector<double> swept(const Frame& frame, const std::vector<Vec>& x,
                          const std::array<const std::vector<Vec>*, 2>& tangents,
                          const std::array<const Operator*, 2>& derivatives) {
    std::vector<double> sweeps(x.size());
    for (size_t k = 0; k < 2; ++k) {
        if (derivatives[k] == nullptr) continue;
        std::vector<double> along(x.size());
        for (size_t i = 0; i < x.size(); ++i)
            along[i] = dot(frame.potential(x[i]), (*tangents[1 - k])[i]);
        along = (*derivatives[k])(along);
        for (size_t i = 0; i < x.size(); ++i) sweeps[i] += k == 0 ? along[i] : -along[i];
    }
    return sweeps;
}

/// How far from straight an element may be, over its thickness. Gmsh leaves noise of about 1e-12.
double straightness(Precision precision) {
    return precision == Precision::float32 ? 3e-8 : 2e-11;
}

/// The frame, in the coordinates of centred().
Frame about_centre(const Frame& frame, std::span<const Vec> nodes) {
    return {frame.rotation, frame.origin - centre(nodes)};
}

/// The lowest Raviart-Thomas field of a face, at some points. Each component is linear in its own
/// coordinate, so a sum of these fields whose fluxes cancel has no divergence.
std::vector<Vec> face_field(const Shape& shape, int face, std::span<const Vec> points) {
    Matrix normal(6, 6);
    Matrix right(6, 1);
    for (int other = 0; other < shape.face_count(); ++other) {
        const Vec& n = shape.faces[other].normal;
        for (const int corner : shape.faces[other].corners) {
            const Vec& at = shape.corners[corner];
            const Matrix row(1, 6, {n[0], n[1], n[2], n[0] * at[0], n[1] * at[1], n[2] * at[2]});
            normal = normal + transposed(row) * row;
            if (other == face) right = right + transposed(row);
        }
    }
    const Matrix terms = inverse(normal) * right;
    std::vector<Vec> field(points.size());
    for (size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < 3; ++axis)
            field[i][axis] = terms(axis, 0) + terms(3 + axis, 0) * points[i][axis];
    }
    return field;
}

}  // namespace

Metric affine_metric(const Tangents& t) {
    return {{cross(t[1], t[2]), cross(t[2], t[0]), cross(t[0], t[1])}, jacobian(t)};
}

MetricEvaluator::MetricEvaluator(const NodeSet& nodes, int order, const PointSet& targets,
                                 const std::optional<Frame>& frame)
    : dims_(nodes.shape->dims),
      sampler_(nodes, PointSet::lattice(*nodes.shape, order)),
      frame_(frame) {
    const NodeSet lattice{nodes.shape, order};
    if (nodes.shape->is_rational) {
        true_map_.emplace(lattice, targets);
        return;
    }
    const NodalBasis basis(lattice);
    for (int axis = 0; axis < dims_; ++axis)
        derivatives_.push_back(basis.derivative(axis, basis.nodes()));
    to_targets_ = basis.interpolation(targets);
    if (!nodes.has_exact_areas) return;
    volume_rule_ = PointSet::collapsed_gauss(*nodes.shape, dims_ * nodes.order - 1);
    at_volume_rule_.emplace(nodes, volume_rule_);
    lattice_weights_ = basis.integrals();
    if (dims_ < 3) return;
    faces_.emplace(nodes, order, [](const Shape& face) { return PointSet::lattice(face, 1); });
    for (int face = 0; face < nodes.shape->face_count(); ++face)
        face_fields_.push_back(face_field(*nodes.shape, face, targets.points));
}

double MetricEvaluator::volume_shortfall(std::span<const Vec> nodes,
                                         std::span<const double> jacobians) const {
    const std::vector<double> exact = at_volume_rule_.value().jacobians(centred(nodes));
    return (std::inner_product(exact.begin(), exact.end(), volume_rule_.weights.begin(), 0.0) -
            std::inner_product(jacobians.begin(), jacobians.end(), lattice_weights_.begin(), 0.0)) /
           volume_rule_.shape->volume;
}

void MetricEvaluator::add_shortfalls(std::span<const Vec> nodes,
                                     std::vector<Metric>& metrics) const {
    for (int face = 0; face < std::ssize(face_fields_); ++face) {
        const Area shortfall = faces_.value().shortfall(nodes, face, frame_);
        for (size_t i = 0; i < metrics.size(); ++i) {
            for (int axis = 0; axis < dims_; ++axis) {
                metrics[i].areas[axis] += face_fields_[face][i][axis] * shortfall.vector;
                metrics[i].sweeps[axis] += face_fields_[face][i][axis] * shortfall.sweep;
            }
        }
    }
}

std::vector<Metric> MetricEvaluator::operator()(std::span<const Vec> nodes) const {
    const std::vector<Vec> x = sampler_.positions(centred(nodes));
    if (true_map_) {
        const std::vector<Tangents> tangents = true_map_->tangents(x);
        std::vector<Metric> metrics(tangents.size());
        std::ranges::transform(tangents, metrics.begin(), affine_metric);
        if (!frame_) return metrics;
        const Frame frame = about_centre(*frame_, nodes);
        const std::vector<Vec> positions = true_map_->positions(x);
        for (size_t i = 0; i < metrics.size(); ++i) {
            for (int axis = 0; axis < dims_; ++axis)
                metrics[i].sweeps[axis] = dot(frame.velocity(positions[i]), metrics[i].areas[axis]);
        }
        return metrics;
    }
    const std::array tangents{
        derivatives_[0](x), derivatives_[1](x),
        dims_ == 3 ? derivatives_[2](x) : std::vector(x.size(), Vec(0, 0, 1))};

    std::vector<double> jacobians(x.size());
    for (size_t i = 0; i < x.size(); ++i)
        jacobians[i] = jacobian({tangents[0][i], tangents[1][i], tangents[2][i]});
    if (at_volume_rule_) {
        const double shortfall = volume_shortfall(nodes, jacobians);
        for (double& value : jacobians) value += shortfall;
    }
    jacobians = to_targets_(jacobians);
    std::vector<Metric> metrics(jacobians.size());
    for (size_t i = 0; i < metrics.size(); ++i) metrics[i].jacobian = jacobians[i];

    for (int axis = 0; axis < dims_; ++axis) {
        const int j = (axis + 1) % 3;
        const int k = (axis + 2) % 3;
        const std::vector<Vec> areas = to_targets_(
            dims_ == 3 ? curl_form(x, tangents[j], tangents[k], derivatives_[j], derivatives_[k])
                       : crossed(tangents[j], tangents[k]));
        for (size_t i = 0; i < metrics.size(); ++i) metrics[i].areas[axis] = areas[i];
        if (!frame_) continue;
        const auto along = [&](int a) { return a < dims_ ? &derivatives_[a] : nullptr; };
        const std::vector<double> sweeps = to_targets_(swept(
            about_centre(*frame_, nodes), x, {&tangents[j], &tangents[k]}, {along(j), along(k)}));
        for (size_t i = 0; i < metrics.size(); ++i) metrics[i].sweeps[axis] = sweeps[i];
    }
    add_shortfalls(nodes, metrics);
    return metrics;
}

FaceEvaluator::FaceEvaluator(const NodeSet& nodes, int order, const PointsOf& targets)
    : shape_(nodes.shape), corrects_(nodes.has_exact_areas && shape_->dims == 3) {
    for (int index = 0; index < shape_->face_count(); ++index) {
        const Shape& shape = *shape_->faces[index].shape;
        const NodalBasis given(NodeSet{&shape, nodes.order});
        const NodalBasis lattice(NodeSet{&shape, order});
        Face& face =
            faces_.emplace_back(Face{targets(shape), shape_->face_nodes(nodes.order, index)});
        face.positions = given.interpolation(face.targets);
        face.to_lattice = given.interpolation(lattice.nodes());
        for (int axis = 0; axis < shape.dims; ++axis)
            face.derivatives.push_back(lattice.derivative(axis, lattice.nodes()));
        face.to_targets = lattice.interpolation(face.targets);
        if (!corrects_) continue;
        const PointSet rule = PointSet::collapsed_gauss(shape, 3 * nodes.order);
        face.integrals = lattice.integrals();
        face.rule_weights = rule.weights;
        face.at_rule.emplace(NodeSet{&shape, nodes.order}, rule);
    }
}

std::vector<Vec> FaceEvaluator::nodes_on(std::span<const Vec> nodes, int face) const {
    std::vector<Vec> on_face(faces_[face].nodes.size());
    for (size_t i = 0; i < on_face.size(); ++i) on_face[i] = nodes[faces_[face].nodes[i]];
    return on_face;
}

std::vector<Vec> FaceEvaluator::lattice_areas(const std::vector<Vec>& on_face, int face) const {
    const std::vector<Vec> x = faces_[face].to_lattice(centred(on_face));
    const std::vector<Operator>& slope = faces_[face].derivatives;
    return shape_->dims == 3 ? curl_form(x, slope[0](x), slope[1](x), slope[0], slope[1])
                             : crossed(slope[0](x), std::vector(x.size(), Vec(0, 0, 1)));
}

std::vector<double> FaceEvaluator::lattice_sweeps(const std::vector<Vec>& on_face, int face,
                                                  const Frame& frame) const {
    const Face& own = faces_[face];
    const std::vector<Vec> x = own.to_lattice(centred(on_face));
    const Operator* second = shape_->dims == 3 ? &own.derivatives[1] : nullptr;
    const std::array tangents{own.derivatives[0](x), second != nullptr
                                                         ? (*second)(x)
                                                         : std::vector(x.size(), Vec(0, 0, 1))};
    return swept(about_centre(frame, on_face), x, {tangents.data(), &tangents[1]},
                 {own.derivatives.data(), second});
}

Area FaceEvaluator::shortfall(std::span<const Vec> nodes, int face,
                              const std::optional<Frame>& frame) const {
    const Face& own = faces_[face];
    const std::vector<Vec> on_face = nodes_on(nodes, face);
    const std::vector<Tangents> tangents = own.at_rule.value().tangents(centred(on_face));
    const std::vector<Vec> positions = own.at_rule.value().positions(on_face);
    Area sum;
    for (size_t q = 0; q < tangents.size(); ++q)
        sum = sum + own.rule_weights[q] *
                        Area(cross(tangents[q][0], tangents[q][1]), frame, positions[q]);
    const std::vector<Vec> areas = lattice_areas(on_face, face);
    const std::vector<double> sweeps =
        frame ? lattice_sweeps(on_face, face, *frame) : std::vector<double>(areas.size());
    for (size_t i = 0; i < areas.size(); ++i)
        sum = sum + -own.integrals[i] * Area(areas[i], sweeps[i]);
    const Shape::Face& side = shape_->faces[face];
    return (side.right_handed ? 1 : -1) / side.shape->volume * sum;
}

std::vector<FaceEvaluator::Point> FaceEvaluator::operator()(std::span<const Vec> nodes,
                                                            int face) const {
    const Face& own = faces_[face];
    const std::vector<Vec> on_face = nodes_on(nodes, face);
    const std::vector<Vec> areas = own.to_targets(lattice_areas(on_face, face));
    const std::vector<Vec> positions = own.positions(on_face);

    const double outward = shape_->faces[face].right_handed ? 1 : -1;
    std::vector<Point> points(areas.size());
    for (size_t i = 0; i < points.size(); ++i) points[i] = {positions[i], outward * areas[i]};
    if (!corrects_) return points;
    const Vec missing = shortfall(nodes, face, {}).vector;
    for (Point& point : points) point.area += missing;
    return points;
}

std::vector<Area> FaceEvaluator::areas(std::span<const Vec> nodes, int face,
                                       const std::optional<Frame>& frame) const {
    std::vector<Area> areas;
    std::ranges::transform((*this)(nodes, face), std::back_inserter(areas), &Point::area);
    if (!frame) return areas;
    const std::vector<double> sweeps =
        faces_[face].to_targets(lattice_sweeps(nodes_on(nodes, face), face, *frame));
    for (size_t i = 0; i < areas.size(); ++i)
        areas[i].sweep = shape_->faces[face].right_handed ? sweeps[i] : -sweeps[i];
    if (!corrects_) return areas;
    const double missing = shortfall(nodes, face, frame).sweep;
    for (Area& area : areas) area.sweep += missing;
    return areas;
}

PerShape<ElementMap> element_maps(const Mesh& mesh, const PointsOf& targets) {
    return mesh.per_shape(
        [&](const MeshPart& part) { return ElementMap(part, targets(*part.shape)); });
}

PerShape<FaceEvaluator> face_evaluators(const Mesh& mesh, int order, const PointsOf& targets) {
    return mesh.per_shape(
        [&](const MeshPart& part) { return FaceEvaluator(part, order, targets); });
}

std::optional<Tangents> affine_tangents(const Mesh& mesh, int element, Precision precision,
                                        const std::optional<Frame>& frame) {
    if (frame) return std::nullopt;
    return affine_tangents(mesh.part_of(element), mesh.nodes_of(element), straightness(precision));
}

unsigned extruded_axes(const Mesh& mesh, int element, Precision precision,
                       const std::optional<Frame>& frame) {
    const MeshPart& part = mesh.part_of(element);
    if (part.shape != &Shape::hex()) return 0;
    const std::span<const Vec> nodes = mesh.nodes_of(element);
    const Lattice lattice{3, part.order + 1};
    Tangents edges;
    for (int axis = 0; axis < 3; ++axis) edges[axis] = nodes[lattice.corner(1 << axis)] - nodes[0];
    const double allowed =
        straightness(precision) * std::min({norm(edges[0]), norm(edges[1]), norm(edges[2])}) +
        8 * std::numeric_limits<double>::epsilon() * norm(nodes[0]);

    unsigned axes = 0;
    for (int axis = 0; axis < 3; ++axis) {
        bool is_straight =
            !frame || norm(cross(frame->rotation, edges[axis])) <= allowed * norm(frame->rotation);
        for (int node = 0; node < lattice.points() && is_straight; ++node) {
            const int along = lattice.coordinate(node, axis);
            is_straight = norm(nodes[node] - nodes[node - along * lattice.stride(axis)] -
                               static_cast<double>(along) / part.order * edges[axis]) <= allowed;
        }
        axes |= (is_straight ? 1U : 0U) << axis;
    }
    return axes;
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
