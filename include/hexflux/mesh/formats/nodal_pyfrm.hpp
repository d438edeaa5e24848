#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Reads the whole of a .pyfrm file, in the form that can be edited.
NodalMesh read_nodal_pyfrm(const Path& path);

}  // namespace hexflux
