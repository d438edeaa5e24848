#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/device/choice.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The user's overrides of the kernels' shape. Zero or empty leaves the choice to the rule.
struct Tuning {
    std::string loops = {};
    int lanes = 0;
    int group_elements = 0;
    int group_size = 0;
    int largest_group = 0;
    int local_memory = 0;
    int blocks = 0;
};

/// The shape of the fused kernels. It follows by rule from the device, never from a timing, so a
/// run's bits are repeatable.
struct KernelPlan {
    bool across_lanes = false;  ///< Elements across vector lanes, and not a work-group for each.
    int lanes = 1;
    int group_elements = 1;
    int group_size = 1;
    int banks = 0;         ///< Values that local memory serves at once.
    int line_pitch = 0;    ///< Work-items from one axis's lines to the next's.
    int groups_ahead = 0;  ///< How far `residual` prefetches, on devices that take the hint.
    size_t local_memory = 0;
    int small_group = 64;  ///< For kernels that have no structure.

    int blocks = 1;

    /// The block of the element with this index in the mesh file.
    int block_of(std::int64_t index) const;

    /// Elements that are always launched together.
    int unit() const { return across_lanes ? lanes : group_elements; }
    std::string describe() const;
};

KernelPlan plan_kernels(const DeviceInfo& device, const Problem& problem, const Tuning& tuning);

struct DeviceSettings {
    DeviceRequest request;
    Tuning tuning;
};

const SectionSchema& device_schema();
DeviceSettings read_device_settings(Config& config);

}  // namespace hexflux
