#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// The name of the periodic pair that revolved() makes. It marks a mesh as a body of revolution.
inline constexpr std::string_view kRevolvedPair = "revolved";

/// Turns a 2D mesh about the x axis into a periodic wedge, one element thick and halved by z = 0.
/// Off the axis, quadrilaterals become hexahedra and triangles prisms. On it they become prisms,
/// pyramids and tetrahedra, and the axis is no longer a boundary.
NodalMesh revolved(const NodalMesh& plane, double degrees);

}  // namespace hexflux
