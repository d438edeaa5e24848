#pragma once

#include "hexflux/device/device.hpp"
#include "hexflux/solver/plan.hpp"

// The self-test of the kernels outside a stage, on flows whose answers are known. Each throws a
// DeviceError at the first that is wrong.
namespace hexflux {

void audit_plugin_kernels(Device& device, const Tuning& tuning);
void audit_step_kernels(Device& device, const Tuning& tuning);

}  // namespace hexflux
