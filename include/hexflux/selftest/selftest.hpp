#pragma once

#include "hexflux/core/precision.hpp"
#include "hexflux/device/catalog.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// Runs every kernel against the host reference, at tiny and odd sizes, between guard zones.
/// Throws a DeviceError at the first that is wrong.
void full_selftest(const DeviceInfo& device, Precision precision, const Tuning& tuning = {});

/// Audits a run's own kernels, unless this device and driver have passed with them before.
/// Returns whether it ran, in which case the solver's state must be loaded again.
bool selftest_once(System& system, const ElementValues& state, double time);

}  // namespace hexflux
