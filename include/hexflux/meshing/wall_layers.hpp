#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

struct LayerSizes {
    /// The thickness of the element at the wall. With HUGE_VAL there is one layer.
    double first_height = HUGE_VAL;
    double growth = 2;  ///< The usual ratio of one layer's thickness to that of the one below.
    /// Where the faces are small, the first height falls by this power of their size. On a shape
    /// they are small at a nose, whose boundary layer is the thinnest.
    double thinning = 0;
};

/// Gives the true positions of a straight mesh's wall nodes: each `from` belongs at its `to`.
using WallShape = std::vector<PointPair>;

/// Pushes the mesh off the named walls by about one element, fills the gap with one layer of quads,
/// prisms or hexahedra, and divides that along its own map. The layers take up the curvature of
/// `shape`. Reports what was done. Neighbours must share their nodes, as with_order() leaves them.
NodalMesh with_wall_layers(NodalMesh mesh, const Names& walls, const LayerSizes& sizes,
                           const WallShape& shape = {});

}  // namespace hexflux
