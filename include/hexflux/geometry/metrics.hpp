#pragma once

#include "hexflux/core/frame.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// The metric terms at a point. Column i of the map's adjugate is the area vector of the surface on
/// which reference coordinate i is constant: it is not of unit length.
struct Metric {
    std::array<Vec, 3> areas;
    double jacobian = 0;
    std::array<double, 3> sweeps = {};

    Area area(int axis) const { return {areas[axis], sweeps[axis]}; }
};

Metric affine_metric(const Tangents& tangents);

/// Evaluates positions, from the exact mapping, and area vectors at points on the faces of elements
/// of one shape. The area vectors depend on the face's nodes alone, so both sides agree on them.
class FaceEvaluator {
public:
    struct Point {
        Vec position;
        /// The outward normal, scaled so that its length times a quadrature weight is an area.
        Vec area;
    };

    /// `targets` is called at once with each shape of face.
    FaceEvaluator(const NodeSet& nodes, int order, const PointsOf& targets);

    /// The target points on a face, in its own coordinates, with any weights.
    const PointSet& targets(int face) const { return faces_[face].targets; }

    std::vector<Point> operator()(std::span<const Vec> nodes, int face) const;
    /// The area vectors at a face's target points, with their sweeps.
    std::vector<Area> areas(std::span<const Vec> nodes, int face,
                            const std::optional<Frame>& frame) const;
    /// With NodeSet::has_exact_areas, what is added at every point of a face so that the vector
    /// area of the whole is exact. The curl form's own depends on how each order samples curved
    /// edges.
    Area shortfall(std::span<const Vec> nodes, int face, const std::optional<Frame>& frame) const;

private:
    struct Face {
        PointSet targets;
        std::vector<int> nodes;
        Operator positions;
        Operator to_lattice;  // From the face's nodes to its lattice of the solution's order.
        std::vector<Operator> derivatives;
        Operator to_targets;
        // For shortfall(): the lattice's weights, and the exact map at a rule.
        std::vector<double> integrals;
        std::vector<double> rule_weights;
        std::optional<ElementMap> at_rule;
    };

    std::vector<Vec> nodes_on(std::span<const Vec> nodes, int face) const;
    /// At the lattice, along the face's own normal.
    std::vector<Vec> lattice_areas(const std::vector<Vec>& on_face, int face) const;
    std::vector<double> lattice_sweeps(const std::vector<Vec>& on_face, int face,
                                       const Frame& frame) const;

    const Shape* shape_;
    bool corrects_;
    std::vector<Face> faces_;
};

/// The metric terms of elements of one shape, as polynomials of the solution's degree in the
/// invariant curl form (Kopriva, 2006), which keeps a uniform flow uniform on any mesh. A rational
/// shape has the true metrics of its map of that order instead. A frame's sweeps are the curl of
/// its potential in the same way, so they keep a gas at rest.
class MetricEvaluator {
public:
    MetricEvaluator(const NodeSet& nodes, int order, const PointSet& targets,
                    const std::optional<Frame>& frame = {});

    /// Returns the metric terms at the target points.
    std::vector<Metric> operator()(std::span<const Vec> nodes) const;

private:
    void add_shortfalls(std::span<const Vec> nodes, std::vector<Metric>& metrics) const;
    /// What the Jacobians at the lattice lack, on average, of the element's true volume.
    double volume_shortfall(std::span<const Vec> nodes, std::span<const double> jacobians) const;

    int dims_;
    ElementMap sampler_;
    std::vector<Operator> derivatives_;
    Operator to_targets_;
    std::optional<ElementMap> true_map_;
    std::optional<Frame> frame_;
    // For NodeSet::has_exact_areas. Each face has a field, at the targets, with a unit flux through
    // that face and none through the others.
    std::optional<FaceEvaluator> faces_;
    std::vector<std::vector<Vec>> face_fields_;
    PointSet volume_rule_;
    std::optional<ElementMap> at_volume_rule_;
    std::vector<double> lattice_weights_;
};

/// These make an evaluator for each shape of a mesh.
PerShape<ElementMap> element_maps(const Mesh& mesh, const PointsOf& targets);
PerShape<FaceEvaluator> face_evaluators(const Mesh& mesh, int order, const PointsOf& targets);

/// The constant tangent vectors of an element, if the solver treats it as affine. In a rotating
/// frame no element is affine, since the sweeps vary within every element.
std::optional<Tangents> affine_tangents(const Mesh& mesh, int element, Precision precision,
                                        const std::optional<Frame>& frame = {});

/// A bit for each reference axis along which a hexahedron is extruded, so that its metrics do not
/// vary along it. In a rotating frame, that must be the direction of the rotation's axis too.
unsigned extruded_axes(const Mesh& mesh, int element, Precision precision,
                       const std::optional<Frame>& frame);

/// Refuses an element whose interpolated Jacobian is not positive at every point.
void require_positive_jacobian(const Mesh& mesh, int element, std::span<const Metric> metrics);

}  // namespace hexflux
