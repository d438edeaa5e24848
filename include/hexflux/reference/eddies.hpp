#pragma once

#include "hexflux/physics/equations.hpp"
#include "hexflux/physics/turbulence.hpp"

namespace hexflux {

/// The source term of synthetic turbulence at a point, written plainly for the host.
State eddy_source(const Turbulence& plane, const Vec& position, double density, double time);

}  // namespace hexflux
