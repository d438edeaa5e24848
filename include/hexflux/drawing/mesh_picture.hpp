#pragma once

#include "hexflux/drawing/image.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// Draws a whole mesh, with a colour for each boundary and periodic side. A 3D mesh is shown by its
/// surface, or by those `boundaries` if there are any, or by the options' plane.
void draw_mesh(const Mesh& mesh, const Names& boundaries, PictureOptions options,
               const Path& picture);

}  // namespace hexflux
