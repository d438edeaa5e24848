#pragma once

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The operators of the scheme on one reference shape. They are nodal DG's, with exact mass and
/// face integrals; only a split form lumps the mass matrix.
struct ElementOperators {
    struct Face {
        Operator trace;  ///< To the flux points.
        Operator lift;   ///< From a jump at the flux points to its correction of a derivative.
        Operator to_rule;
        Operator from_rule;  ///< These two are between the flux points and Problem::face_rule().
    };

    ElementOperators(const Problem& problem, const Shape& shape);

    /// The weak divergence of a flux along one axis, given at the rule's points: that of its
    /// projection, less the correction for its own traces on all faces.
    std::vector<double> divergence(int axis, const std::vector<double>& flux) const;
    Matrix divergence_matrix(int axis) const;

    const Shape& shape;
    NodalBasis basis;
    /// Where the volume flux is formed, if not at the solution points. Without a rule, `to_rule`
    /// and `from_rule` are the identity.
    std::optional<PointSet> rule;
    Operator to_rule;
    Operator from_rule;
    std::vector<Operator> derivatives;  ///< Along each axis, at the solution points.
    std::vector<Face> faces;

    // Only a rational shape has these.
    std::vector<Operator> derivatives_at_rule;
    std::vector<Operator> weak_divergences;
};

}  // namespace hexflux
