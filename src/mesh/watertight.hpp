#pragma once

#include "hexflux/mesh/connectivity.hpp"

namespace hexflux {

/// Moves the nodes of each small face onto its large face's polynomial, and with them their copies
/// in other elements, periodic ones too. Nodes that are there to round-off stay. Refuses elements
/// that this tangles.
void snap_hanging_nodes(NodalMesh& mesh, const Connectivity& connectivity);

}  // namespace hexflux
