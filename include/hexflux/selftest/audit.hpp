#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// Runs each of a solver's kernels on a randomly perturbed flow about the `typical` conservative
/// state, and compares the results in up to about `samples` elements with the host's Reference.
/// Throws a DeviceError that names the kernel and the driver. It does not communicate, and it
/// overwrites the solver's state. Returns the greatest relative difference.
double audit_kernels(System& system, const State& typical, double time, int samples);

}  // namespace hexflux
