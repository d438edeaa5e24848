#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Completes the links of a mesh that is held in Slices, from the positions of the faces' corners.
/// Refuses faces that do not coincide up to a translation, and elements that overlap.
void orient_faces(const Communicator& comm, Mesh& slice);

}  // namespace hexflux
