#pragma once

#include "hexflux/core/precision.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// The metric terms at a point. Column i of the map's adjugate is the area vector of the surface on
/// which reference coordinate i is constant: it is not of unit length.
struct Metric {
    std::array<Vec, 3> areas;
    double jacobian = 0;
};

Metric affine_metric(const Tangents& tangents);

/// Metric terms as polynomials of the solution's degree, in the invariant curl form (Kopriva,
/// 2006), which keeps a uniform flow uniform on any mesh.
class MetricEvaluator {
public:
    MetricEvaluator(const Lattice& nodes, int order, const Points& targets);

    /// Returns the metric terms at the tensor product of the target points.
    std::vector<Metric> operator()(std::span<const Vec> nodes) const;

private:
    int dims_;
    ElementMap sampler_;
    Matrix derivative_;
    Matrix to_targets_;
};

/// Evaluates positions, from the exact mapping, and area vectors at points on elements' faces.
class FaceEvaluator {
public:
    struct Point {
        Vec position;
        /// The outward normal, scaled so that its length times a quadrature weight is an area.
        Vec area;
    };

    /// `targets` are the points along each of a face's axes.
    FaceEvaluator(const Lattice& nodes, int order, const Points& targets);

    std::vector<Point> operator()(std::span<const Vec> nodes, int face) const;

private:
    int dims_;
    MetricEvaluator metrics_;
    Matrix nodes_along_;
    Matrix metrics_along_;
    std::array<Matrix, 2> nodes_across_;
    std::array<Matrix, 2> metrics_across_;
};

/// The constant tangent vectors of an element, if the solver treats it as affine.
std::optional<Tangents> affine_tangents(const Mesh& mesh, int element, Precision precision);

/// Refuses an element whose interpolated Jacobian is not positive at every point.
void require_positive_jacobian(const Mesh& mesh, int element, std::span<const Metric> metrics);

}  // namespace hexflux
