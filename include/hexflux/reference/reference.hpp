#pragma once

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/point_physics.hpp"
#include "hexflux/reference/closures.hpp"
#include "hexflux/reference/element_geometry.hpp"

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

    /// For the mesh's elements of one shape.
    Reference(const Mesh& mesh, const Problem& problem, const Shape& shape);

    PointPhysics& physics() { return *physics_; }
    /// Takes an element's rows of closures, for the calls that follow.
    void use_closures(Values rows);
    const ClosureRows& closure_rows() const { return closure_rows_; }
    /// Gives the physics the closure of one of that element's sites.
    void move_to_site(int site);

    /// The flux divergence without the neighbours' shares of the common flux, and with no source
    /// but a turbulence model's.
    Values residual(int element, const Values& state, std::vector<Face>& faces);

    /// Adds the neighbours' shares to the divergence from residual(), and returns du/dt.
    Values rate(int element, Values divergence, const std::vector<Face>& faces) const;

    double artificial_viscosity(const Values& state) const;
    Values modal_filter(const Values& state) const;

    /// These interpolate from a face's flux points to Problem::face_rule(), and project back.
    Values to_face_rule(int face, const Values& fields) const;
    Values from_face_rule(int face, const Values& fields) const;

    /// The values of any number of fields at a face's flux points.
    Values trace(const Values& field, int face) const;
    /// The corrected gradient of any number of fields, formed at each solution point.
    std::array<Values, 3> gradient(const Values& state, const std::vector<Face>& faces,
                                   const std::vector<Metric>& metrics) const;
    /// The metric terms at the solution points.
    std::vector<Metric> metrics(int element) const {
        return geometry_.at_points(nodes_of(element));
    }
    /// Each solution point's weight in the integral that the scheme conserves.
    std::vector<double> volumes(int element) const { return geometry_.volumes(nodes_of(element)); }

private:
    std::vector<Vec> nodes_of(int element) const;
    Values weighted_jump(const Values& state, int index, const Face& face) const;
    std::array<Values, 3> weak_gradient(std::span<const Vec> nodes, const Values& state,
                                        const std::vector<Face>& faces) const;
    Values volume_term(std::span<const Vec> nodes, const Values& state,
                       const std::array<Values, 3>& slopes);
    void add_split_term(const Values& state, const std::vector<Metric>& terms, Values& divergence);
    void solve_face(std::span<const Vec> nodes, int index, const Values& state,
                    const std::array<Values, 3>& slopes, Face& face);
    Values with_own_mass(std::span<const Vec> nodes, Values fields) const;

    const Mesh& mesh_;
    const Problem& problem_;
    const Shape& shape_;
    ElementOperators operators_;
    ElementGeometry geometry_;
    std::unique_ptr<PointPhysics> physics_;
    ClosureRows closure_rows_;
    Values closures_;
};

/// The gradient at one point, from its components' fields.
Gradient gradient_at(const std::array<Reference::Values, 3>& fields, const Equations& equations,
                     int point);

/// Vreman's constant times the square of the filter's width, from the metrics at an element's
/// points.
double subgrid_coefficient(const Problem& problem, const Shape& shape,
                           std::span<const Metric> metrics);

}  // namespace hexflux
