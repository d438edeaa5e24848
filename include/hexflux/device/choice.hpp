#pragma once

#include "hexflux/device/catalog.hpp"

namespace hexflux {

/// What the user asks of a rank's device. Empty fields ask nothing.
struct DeviceRequest {
    /// From --device: an index, a type or part of a name. It overrides the rest.
    std::string choice = {};
    std::string platform = {};  ///< The other three are PyFR's keys.
    std::string type = {};
    std::string id = {};
    bool needs_double = false;
};

/// Of the devices that fit, the best kind; ranks take those in turn. Throws a DeviceError that
/// lists the devices when none fits.
DeviceInfo choose_device(const DeviceCatalog& catalog, const DeviceRequest& request, int turn);

/// One line on a device.
std::string summary_of(const DeviceInfo& device);

}  // namespace hexflux
