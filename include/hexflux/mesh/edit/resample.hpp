#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

// Both functions put new nodes on the elements' own maps. Neighbours have one copy of each node.

/// The same elements with the nodes of this geometric order.
NodalMesh with_order(const NodalMesh& mesh, int order);

/// Each element halved along every edge. A pyramid gives six pyramids and four tetrahedra.
NodalMesh refined(const NodalMesh& mesh);

}  // namespace hexflux
