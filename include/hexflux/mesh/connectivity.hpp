#pragma once

#include <map>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Faces are numbered element*faces + face.
using FacePairs = std::vector<std::array<std::int64_t, 2>>;

struct Connectivity {
    std::vector<FaceLink> links;  ///< Without ranks or orientations.
    Names boundaries;
    std::map<std::string, FacePairs> periodic;
};

/// Joins elements by their shared faces and by the groups periodic_NAME_l and periodic_NAME_r.
/// Every other face must be in a group. A face in several goes to the one in `preferred`.
Connectivity connect(const NodalMesh& mesh, const Names& preferred = {});

/// Pairs the faces of two groups that one translation takes onto each other.
FacePairs match_periodic(const NodalMesh& mesh,
                         const std::array<std::vector<std::int64_t>, 2>& faces,
                         const std::array<std::string, 2>& names);

/// Such as "the face of element 7 at (0, 1)".
std::string describe_face(const NodalMesh& mesh, std::int64_t face);

}  // namespace hexflux
