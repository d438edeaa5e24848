#pragma once

#include "hexflux/drawing/image.hpp"
#include "hexflux/post/quantities.hpp"

namespace hexflux {

enum class FlowLines { none, in_plane, in_space, on_walls };

/// What to draw of a stored flow.
struct PictureSubject {
    /// The default is the Mach number, the pressure on a boundary, or an average's first field.
    /// With the elements' edges, an adapted snapshot's is the order, or else the refinement.
    std::string field;
    Names boundaries;  ///< If any are named, they are drawn in place of a plane.
    std::string iso;   ///< Such as "Q=0.5". The boundaries are then those to draw beside it.
    FreeStream free_stream;
    FlowLines lines = FlowLines::none;
    int line_count = 30;  ///< In space; or else across a square picture.
    Names seeds = {};  ///< Points or lines of them. If there are any, streamlines pass just these.
};

/// Draws one snapshot, or a movie of several in order of time.
void draw_flow(SeriesMeshes& meshes, const Names& snapshots, PictureSubject subject,
               const PictureOptions& options, const Path& picture);

/// Draws a whole mesh, with a colour for each boundary and periodic side. A 3D mesh is shown by its
/// surface, or by those `boundaries` if there are any, or by the options' plane.
void draw_mesh(const Mesh& mesh, const Names& boundaries, PictureOptions options,
               const Path& picture);

}  // namespace hexflux
