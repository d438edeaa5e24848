#pragma once

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/physics/gas.hpp"

namespace hexflux {

/// An element with fewer digits than this is poorly resolved.
inline constexpr double kPoorResolution = 2;

/// Estimates how many digits of the flow an element's polynomials hold, from the decay of their
/// modes: -log10 of the size that the first missing modes would have, relative to the flow's.
class ResolutionGauge {
public:
    /// `basis` is that of the solution points.
    ResolutionGauge(const NodalBasis& basis, const Gas& gas);

    /// These take an element's values variable by variable, and ignore any scalars.
    double of_state(std::span<const double> conservative) const;
    double of_primitives(std::span<const double> primitives) const;

private:
    Gas gas_;
    int dims_;
    int order_;
    Operator to_modes_;
    std::vector<bool> is_highest_;  // Whether each mode is of the highest order.
};

}  // namespace hexflux
