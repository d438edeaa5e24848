#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Supplies theta and phi to each inlet that gives its direction by `swirl` and `pitch`.
/// Collective.
void supply_inlet_angles(const Communicator& comm, Config& config, const Mesh& mesh);

}  // namespace hexflux
