#pragma once

#include <map>
#include <set>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/mesh/periodic.hpp"

namespace hexflux {

struct Connectivity {
    /// One for each face, so a large face has only its first. Their ranks and orientations are not
    /// set yet.
    std::vector<FaceLink> links;
    std::vector<HangingFace> hanging;
    Names boundaries;
    std::map<std::string, FacePairs> periodic;
    PeriodicMotions motions;
    std::string unnamed_faces = {};  ///< A message about the faces in no group, if there are any.
    std::set<std::string> thin_walls = {};  ///< The boundaries that have elements on both sides.
    /// The groups that hold an interior face without being thin walls, each with a message about
    /// it.
    std::map<std::string, std::string> inner_groups = {};
};

inline constexpr std::string_view kUnnamedBoundary = "unnamed";

/// Joins elements by their shared faces, their hanging faces, and the groups periodic_NAME_l and
/// periodic_NAME_r. Faces in no group form kUnnamedBoundary. `conditioned` names the boundaries
/// that a case has conditions for: it must then include that one, and it decides the owner of a
/// face in two groups.
Connectivity connect(const NodalMesh& mesh, const std::optional<Names>& conditioned = {});

/// For an edit that would part the two sides of a hanging face.
void refuse_hanging_faces(const NodalMesh& mesh, const Connectivity& connectivity,
                          std::string_view option);

}  // namespace hexflux
