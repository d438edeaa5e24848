#pragma once

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/reference/element_operators.hpp"

namespace hexflux {

/// All that the scheme needs of the geometry of an element of one shape, from the element's nodes.
class ElementGeometry {
public:
    ElementGeometry(const NodeSet& nodes, const Problem& problem,
                    const ElementOperators& operators);

    std::vector<Metric> at_points(std::span<const Vec> nodes) const { return at_points_(nodes); }

    /// The metrics where the volume flux is formed. A rational shape's area vectors get the least
    /// change that keeps a uniform flow (Crean and others, J. Comput. Phys. 356, 2018).
    std::vector<Metric> at_rule(std::span<const Vec> nodes) const;

    /// The outward area vectors at a face's flux points, and at Problem::face_rule().
    std::vector<Area> flux_areas(std::span<const Vec> nodes, int face) const;
    std::vector<Area> rule_areas(std::span<const Vec> nodes, int face) const;

    /// For a rational shape: the Jacobian at each solution point, times the inverse of the
    /// element's own mass matrix, times the reference one. It is the identity if the map is affine.
    Matrix mass_correction(std::span<const Vec> nodes) const;

    /// Each solution point's weight in the integral that the scheme conserves.
    std::vector<double> volumes(std::span<const Vec> nodes) const;

private:
    void preserve_uniform_flow(std::span<const Vec> nodes, std::vector<Metric>& metrics) const;
    std::vector<double> rule_volumes(std::span<const Vec> nodes) const;

    const Shape& shape_;
    std::vector<double> weights_;
    MetricEvaluator at_points_;
    MetricEvaluator at_rule_;
    FaceEvaluator flux_points_;
    FaceEvaluator face_rule_;
    std::optional<Frame> frame_;

    // The rest is for a rational shape.
    std::vector<double> rule_weights_;
    Matrix to_rule_;
    Matrix mass_;
    std::vector<Operator> divergences_;
    std::vector<Operator> lifts_;
    std::vector<Operator> least_changes_;  // From a uniform flow's residual to the areas' changes.
};

}  // namespace hexflux
