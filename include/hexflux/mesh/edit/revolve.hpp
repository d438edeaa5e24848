#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Turns a 2D mesh about the x axis into a periodic wedge, one element thick and halved by z = 0.
/// Off the axis, quadrilaterals become hexahedra and triangles prisms. On it they become prisms,
/// pyramids and tetrahedra, and the axis is no longer a boundary.
NodalMesh revolved(const NodalMesh& plane, double degrees);

/// How many copies of a mesh that revolved() made fill the circle, or 1 for any other mesh. Such a
/// mesh stands for the whole body, so its boundaries' loads and flows are multiplied by this.
double wedges_in_circle(const PeriodicMotions& motions);

}  // namespace hexflux
