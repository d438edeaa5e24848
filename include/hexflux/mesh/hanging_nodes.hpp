#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// A face that is a half or a quarter of the one beyond it. Faces are numbered as in NodalMesh.
struct HangingFace {
    std::int64_t small;
    std::int64_t large;
    std::array<std::int8_t, 2> halves;  ///< As in FaceLink.
    int orientation;                    ///< Of the small side.
};

/// Faces that have no neighbour and are not periodic.
struct UnjoinedFaces {
    std::vector<std::int64_t> unnamed;
    std::vector<std::int64_t> named;
    std::vector<std::int64_t> walls;  ///< See StatedGroups::walls.
};

struct FacesInContact {
    std::vector<HangingFace> hanging;
    std::vector<std::int64_t> thin_walls;  ///< Walls that have their corners on other walls' nodes.
};

/// Finds the faces that meet one to two or one to four, and refuses any others that lie against
/// each other. The two sides of a thin wall may do either, so faces in groups count only where they
/// share their corners' nodes.
FacesInContact find_hanging_faces(const NodalMesh& mesh, const UnjoinedFaces& faces);

}  // namespace hexflux
