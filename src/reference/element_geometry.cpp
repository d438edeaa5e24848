#include "hexflux/reference/element_geometry.hpp"

namespace hexflux {

ElementGeometry::ElementGeometry(const NodeSet& nodes, const Problem& problem,
                                 const ElementOperators& operators)
    : shape_(*nodes.shape),
      weights_(operators.basis.nodes().weights),
      at_points_(nodes, problem.order, operators.basis.nodes(), problem.frame),
      at_rule_(nodes, problem.order, operators.rule.value_or(operators.basis.nodes()),
               problem.frame),
      flux_points_(nodes, problem.order, problem.at_flux_points()),
      face_rule_(nodes, problem.order, problem.at_face_rules()),
      frame_(problem.frame) {
    if (!shape_.is_rational) return;
    const int size = operators.basis.size();
    rule_weights_ = operators.rule.value().weights;
    to_rule_ = operators.to_rule.dense(size);
    mass_ = operators.basis.mass();
    divergences_ = operators.weak_divergences;
    for (const ElementOperators::Face& face : operators.faces) lifts_.push_back(face.lift);

    // The least change is the gradient of a potential, which solves a Neumann problem. A multiple
    // of the constants makes that problem's matrix regular, and changes no gradient.
    std::vector<Matrix> slopes;
    Matrix stiffness(size, size, std::vector<double>(static_cast<size_t>(size) * size, 1.0 / size));
    for (const Operator& derivative : operators.derivatives_at_rule) {
        const Matrix& along = slopes.emplace_back(derivative.dense(size));
        stiffness = stiffness + transposed(along) * (diagonal(rule_weights_) * along);
    }
    const Matrix to_potential = inverse(stiffness) * mass_;
    for (const Matrix& along : slopes) least_changes_.emplace_back(along * to_potential);
}

std::vector<Metric> ElementGeometry::at_rule(std::span<const Vec> nodes) const {
    std::vector<Metric> metrics = at_rule_(nodes);
    if (shape_.is_rational) preserve_uniform_flow(nodes, metrics);
    return metrics;
}

void ElementGeometry::preserve_uniform_flow(std::span<const Vec> nodes,
                                            std::vector<Metric>& metrics) const {
    // The three components and the sweep are corrected alike.
    const int entries = frame_ ? 4 : 3;
    const auto as_fields = [&](const std::vector<Area>& areas) {
        std::vector<double> fields(entries * areas.size());
        for (size_t i = 0; i < fields.size(); ++i)
            fields[i] = areas[i % areas.size()].entry(static_cast<int>(i / areas.size()), 3);
        return fields;
    };
    std::vector<double> residual(entries * weights_.size());
    const auto add = [&](const std::vector<double>& terms) {
        for (size_t i = 0; i < terms.size(); ++i) residual[i] += terms[i];
    };
    const size_t count = metrics.size();
    for (int axis = 0; axis < shape_.dims; ++axis) {
        std::vector<Area> areas(count);
        for (size_t i = 0; i < count; ++i) areas[i] = metrics[i].area(axis);
        add(divergences_[axis](as_fields(areas)));
    }
    for (int face = 0; face < shape_.face_count(); ++face)
        add(lifts_[face](as_fields(flux_areas(nodes, face))));
    for (int axis = 0; axis < shape_.dims; ++axis) {
        const std::vector<double> changes = least_changes_[axis](residual);
        for (size_t i = 0; i < count; ++i) {
            metrics[i].areas[axis] += {changes[i], changes[count + i], changes[2 * count + i]};
            if (frame_) metrics[i].sweeps[axis] += changes[3 * count + i];
        }
    }
}

std::vector<Area> ElementGeometry::flux_areas(std::span<const Vec> nodes, int face) const {
    return flux_points_.areas(nodes, face, frame_);
}

std::vector<Area> ElementGeometry::rule_areas(std::span<const Vec> nodes, int face) const {
    return face_rule_.areas(nodes, face, frame_);
}

std::vector<double> ElementGeometry::rule_volumes(std::span<const Vec> nodes) const {
    const std::vector<Metric> metrics = at_rule_(nodes);
    std::vector<double> volumes = rule_weights_;
    for (size_t i = 0; i < volumes.size(); ++i) volumes[i] *= metrics[i].jacobian;
    return volumes;
}

Matrix ElementGeometry::mass_correction(std::span<const Vec> nodes) const {
    const std::vector<double> volumes = rule_volumes(nodes);
    Matrix weighted = transposed(to_rule_);
    for (int i = 0; i < weighted.rows(); ++i) {
        for (int q = 0; q < weighted.columns(); ++q) weighted(i, q) *= volumes[q];
    }
    Matrix correction = inverse(weighted * to_rule_) * mass_;
    const std::vector<Metric> metrics = at_points_(nodes);
    for (int i = 0; i < correction.rows(); ++i) {
        for (int m = 0; m < correction.columns(); ++m) correction(i, m) *= metrics[i].jacobian;
    }
    return correction;
}

std::vector<double> ElementGeometry::volumes(std::span<const Vec> nodes) const {
    if (shape_.is_rational) return Operator(transposed(to_rule_))(rule_volumes(nodes));
    const std::vector<Metric> metrics = at_points_(nodes);
    std::vector<double> volumes = weights_;
    for (size_t i = 0; i < volumes.size(); ++i) volumes[i] *= metrics[i].jacobian;
    return volumes;
}

}  // namespace hexflux
