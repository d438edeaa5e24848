#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// This rank's device. Warns of choices that waste the hardware. Collective.
DeviceInfo place_rank(const Communicator& comm, const DeviceRequest& from_ini,
                      const std::string& device_list);

/// Each rank's part of the mesh, from --weights: nothing, a list, or "auto" to measure.
/// Collective.
std::vector<double> rank_weights(const Communicator& comm, const std::string& weights,
                                 const DeviceInfo& device, const Case& setup);

}  // namespace hexflux
