#pragma once

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/point_physics.hpp"

namespace hexflux {

/// The scheme for one element in plain C++, in double precision on the host. It has the pointwise
/// physics in common with the kernels, and nothing else.
class Reference {
public:
    using Values = std::vector<double>;  ///< Stored variable by variable.

    /// One face of the element, with its slots' values in the element's own orientation.
    struct Face {
        double weight = 0;  ///< Zero if this side owns no slot.
        bool boundary = false;
        Values owned;     ///< The neighbour's trace, which residual() replaces with the flux.
        Values gradient;  ///< What residual() exports at a boundary.
        Values other;     ///< The neighbour's flux; empty if it owns no slot.
    };

    Reference(const Mesh& mesh, const Problem& problem);

    PointPhysics& physics() { return *physics_; }

    /// The flux divergence without the neighbours' shares of the common flux, and without sources.
    Values residual(int element, const Values& state, std::vector<Face>& faces);

    /// Adds the neighbours' shares to that divergence, and returns du/dt.
    Values rate(int element, Values divergence, const std::vector<Face>& faces) const;

    double artificial_viscosity(const Values& state) const;
    Values modal_filter(const Values& state) const;

    /// These interpolate from the solution points to a quadrature rule's, if there is one, and
    /// project back. `dims` is the shape's dimension.
    Values to_rule(const std::optional<Quadrature>& rule, int dims, const Values& fields) const;
    Values from_rule(const std::optional<Quadrature>& rule, int dims, const Values& fields) const;

    Values trace(const Values& field, int face) const;
    /// The corrected gradient of any number of fields.
    std::array<Values, 3> gradient(const Values& state, const std::vector<Face>& faces,
                                   const std::vector<Metric>& metrics) const;
    std::vector<Metric> metrics(int element) const { return metrics_(nodes_of(element)); }

private:
    std::vector<Vec> nodes_of(int element) const;
    Values derivative(const Values& field, int axis) const;
    Values volume_term(const Values& state, const std::array<Values, 3>& slopes,
                       const std::vector<Metric>& terms);
    void add_split_term(const Values& state, const std::vector<Metric>& terms, Values& divergence);
    void solve_face(int element, int index, const Values& state,
                    const std::array<Values, 3>& slopes, Face& face);
    void add_lift(Values& field, int face, const Values& jump, double factor) const;

    const Mesh& mesh_;
    const Problem& problem_;
    Lattice lattice_;
    LineOperators line_;
    MetricEvaluator metrics_;
    FaceEvaluator face_points_;
    std::unique_ptr<PointPhysics> physics_;
};

/// The gradient at one point, from its components' fields.
Gradient gradient_at(const std::array<Reference::Values, 3>& fields, int dims, int point);

/// Vreman's constant times the square of the filter's width, from the metrics at an element's
/// points.
double subgrid_coefficient(const Problem& problem, std::span<const Metric> metrics);

}  // namespace hexflux
