#pragma once

#include "hexflux/core/precision.hpp"
#include "hexflux/device/catalog.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// Checks every kernel against the host reference, at tiny and odd sizes, with guard zones. Throws
/// a DeviceError at the first wrong result.
void full_selftest(const DeviceInfo& device, Precision precision, const Tuning& tuning = {});

/// Checks a run's own kernels, unless they have already passed on this device and driver. Returns
/// whether it ran, in which case the solver's state must be loaded again.
bool selftest_once(System& system, const ElementValues& state, double time);

}  // namespace hexflux
