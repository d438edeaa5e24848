#pragma once

#include "hexflux/mesh/formats/gmsh.hpp"
#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// The cells of a file's highest dimension, as complete quads or hexes of one order, in the file's
/// order. With `split`, each cell becomes one element for each of its corners, on the same curved
/// map.
NodalMesh assemble(const GmshMesh& gmsh, bool split);

}  // namespace hexflux
