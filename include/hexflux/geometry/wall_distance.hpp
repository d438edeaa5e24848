#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Sets Mesh::wall_distances, to the curved faces of these boundaries and their periodic images.
/// Each rank then holds all of those faces. A distance is right to a ten-thousandth of itself, and
/// is the same on any ranks. Collective, on a mesh in slices.
/// A zone sees the walls of those with its own pitch, and its own number in any `frames`.
void measure_from_walls(const Communicator& comm, Mesh& mesh, const std::vector<int>& walls,
                        const std::vector<int>& frames = {});

}  // namespace hexflux
