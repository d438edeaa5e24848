#pragma once

#include "hexflux/device/catalog.hpp"

namespace hexflux {

/// The user's criteria for a rank's device. An empty field matches any device.
struct DeviceRequest {
    /// From --device: an index, a type or part of a name. It overrides the next three.
    std::string choice = {};
    std::string platform = {};  ///< This and the next two come from PyFR's INI keys.
    std::string type = {};
    std::string id = {};
    bool needs_double = false;
};

/// Chooses among the matching devices of the best kind, which ranks take round-robin by `turn`.
/// Throws a DeviceError that lists the devices if none matches.
DeviceInfo choose_device(const DeviceCatalog& catalog, const DeviceRequest& request, int turn);

/// A one-line description of a device.
std::string summary_of(const DeviceInfo& device);

}  // namespace hexflux
