#pragma once

#include <map>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/mesh/periodic.hpp"

namespace hexflux {

struct Connectivity {
    std::vector<FaceLink> links;  ///< Their ranks and orientations are not set yet.
    Names boundaries;
    std::map<std::string, FacePairs> periodic;
    PeriodicMotions motions;
};

/// Joins elements by their shared faces and by the groups periodic_NAME_l and periodic_NAME_r.
/// Every other face must be in a group. A face in several goes to the one in `preferred`.
Connectivity connect(const NodalMesh& mesh, const Names& preferred = {});

}  // namespace hexflux
