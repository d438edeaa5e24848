#pragma once

#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The reference state for force and pressure coefficients, and for the wind axes.
struct FreeStream {
    std::optional<double> density;
    std::optional<double> speed;
    std::optional<double> pressure;
    std::optional<Vec> velocity;  ///< Never zero.
};

/// Fills in the values that `given` lacks, from [free-stream] or else the first inflow or outflow
/// that sets each.
FreeStream completed(FreeStream given, const Problem& problem);

}  // namespace hexflux
