#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"
#include "hexflux/mesh/orientation.hpp"

namespace hexflux {

/// The geometry of one face of a periodic group.
struct PeriodicFace {
    /// The face is numbered element*faces + face.
    PeriodicFace(const NodalMesh& mesh, std::int64_t number);

    /// Whether its centre is at `position`, to within the rounding of a mesh file.
    bool is_centred_at(const Vec& position) const;

    int in_element;          ///< Which of its element's faces it is.
    std::vector<Vec> nodes;  ///< In the order of the face's points.
    FaceCorners corners;
    Vec centre;
    double shortest_edge = HUGE_VAL;
    double diameter = 0;
};

using PeriodicSide = std::vector<PeriodicFace>;

}  // namespace hexflux
