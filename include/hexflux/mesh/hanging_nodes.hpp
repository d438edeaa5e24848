#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Refuses faces with no neighbour that lie against each other but do not match. The two sides of a
/// thin wall may do that, so faces that are both `named` are refused only where one is tiled by
/// smaller faces at its corners. Faces are numbered as in NodalMesh.
void refuse_hanging_nodes(const NodalMesh& mesh, const std::vector<std::int64_t>& unnamed,
                          const std::vector<std::int64_t>& named);

}  // namespace hexflux
