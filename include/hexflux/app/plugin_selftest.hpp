#pragma once

#include "hexflux/solver/solver.hpp"

namespace hexflux {

/// Runs the plugins' kernels on a flow whose answers are known, and throws a DeviceError at the
/// first that is wrong. The solver must be for the Euler equations in a walled 2D box of side 2 pi.
void audit_plugin_kernels(Solver& solver);

}  // namespace hexflux
