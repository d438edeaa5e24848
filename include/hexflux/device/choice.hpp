#pragma once

#include "hexflux/device/catalog.hpp"

namespace hexflux {

/// What the user asks of a rank's device. Empty fields ask nothing.
struct DeviceRequest {
    std::string choice =
        {};  ///< From --device: an index, a type or part of a name. It overrides the rest.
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

/// Gives PoCL its defaults, such as this rank's share of the cores. It reads them as early as
/// MPI_Init.
void configure_pocl();

/// Says so if the launcher has bound the only rank of this node to part of its cores.
std::optional<std::string> binding_advice();

/// Says so if the node has a GPU that OpenCL does not show.
std::optional<std::string> hidden_gpu_advice(const DeviceCatalog& catalog);

}  // namespace hexflux
