#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The reference axis along which an element is extruded and thinnest, and so most strongly
/// coupled; or -1 for a shape that is not extruded.
int line_axis(const Mesh& mesh, int element);
/// The faces at the two ends of such an axis, the lower first.
std::array<int, 2> end_faces(const Shape& shape, int axis);

/// Stacks the elements whose line axes meet, as across a boundary layer, and sets each link's
/// `toward_wall`. With `cuts`, it divides the stacks into short lines, which a partition keeps
/// whole; see FaceLink::in_line. The result depends on the mesh alone. Collective, on slices.
void find_lines(const Communicator& comm, Mesh& slice, bool cuts);

/// Gives each element of a line the owner of the line's first.
void keep_lines_whole(const Communicator& comm, const Mesh& slice, std::vector<int>& owners);

}  // namespace hexflux
