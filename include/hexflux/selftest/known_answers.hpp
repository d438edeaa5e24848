#pragma once

#include "hexflux/block/plan.hpp"
#include "hexflux/device/device.hpp"

// The self-test of the kernels outside a stage, on flows whose answers are known. Each throws a
// DeviceError at the first that is wrong.
namespace hexflux {

void audit_plugin_kernels(Device& device, const Tuning& tuning);
void audit_source_kernels(Device& device, const Tuning& tuning);
void audit_step_kernels(Device& device, const Tuning& tuning);

}  // namespace hexflux
