#pragma once

#include "hexflux/block/plan.hpp"
#include "hexflux/device/device.hpp"

// Self-tests of the kernels that are not part of a stage, on flows with known answers. Each throws
// a DeviceError at the first wrong result.
namespace hexflux {

void audit_plugin_kernels(Device& device, const Tuning& tuning);
void audit_watch_kernels(Device& device, const Tuning& tuning);
void audit_source_kernels(Device& device, const Tuning& tuning);
void audit_interface_kernels(Device& device, const Tuning& tuning);
void audit_level_kernels(Device& device, const Tuning& tuning);
void audit_mortar_kernels(Device& device, const Tuning& tuning);
void audit_step_kernels(Device& device, const Tuning& tuning);

}  // namespace hexflux
