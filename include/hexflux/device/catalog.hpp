#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hexflux/core/text.hpp"

namespace hexflux {

enum class DeviceType { gpu, accelerator, cpu };

std::string_view name_of(DeviceType type);

struct DeviceInfo {
    int index = 0;  ///< Numbered across all platforms.
    int platform_index = 0;
    std::string platform;
    std::string name;
    std::string vendor;
    std::string driver;
    DeviceType type = DeviceType::cpu;
    bool has_double = true;
    bool has_unified_memory = false;
    std::uint64_t memory = 0;
    std::uint64_t largest_buffer = 0;
    std::uint64_t local_memory = 0;
    int largest_group = 1;
    int compute_units = 1;
    int vector_bytes = 16;
    int compute_capability = 0;  ///< The major number under NVIDIA's driver, and otherwise 0.
    void* handle = nullptr;      ///< The cl_device_id.
};

struct DeviceCatalog {
    std::vector<DeviceInfo> devices;
    Names problems;  ///< A message for each platform that is broken or has no device.
};

/// Every device of every OpenCL platform on this node.
DeviceCatalog list_devices();

}  // namespace hexflux
