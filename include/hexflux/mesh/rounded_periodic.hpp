#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Where two periodic groups match only to six digits, moves the second's nodes onto the images of
/// the first's. Nodes pair as the file says, or else by the motion. Returns whether any moved.
bool mend_rounded_periodic(NodalMesh& mesh);

}  // namespace hexflux
