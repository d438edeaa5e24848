#pragma once

#include "hexflux/mesh/hanging_nodes.hpp"
#include "hexflux/mesh/motion.hpp"

namespace hexflux {

/// Faces are numbered as in NodalMesh.
using FacePairs = std::vector<std::array<std::int64_t, 2>>;

/// The groups periodic_NAME_l and periodic_NAME_r, in that order.
struct PeriodicGroups {
    std::array<std::string, 2> names;
    std::array<std::vector<std::int64_t>, 2> faces;
};

struct PeriodicName {
    std::string pair;
    int side;
};

/// What a group's name says, if it is like periodic_NAME_l.
std::optional<PeriodicName> periodic_name(const std::string& group);

struct PeriodicMatch {
    FacePairs pairs;
    Motion motion;  ///< It takes the first face of each pair onto the second.
    std::vector<HangingFace> hanging = {};  ///< Each is among the pairs too.
};

/// Pairs the faces of two groups by the motion that their file states. If it states none, a
/// translation is tried, and then the smallest rotation. A given axis overrules both: unless the
/// stated rotation is about that axis, the smallest rotation about it is taken. Faces
/// may meet one to two or one to four, if no motion takes them onto each other whole.
PeriodicMatch match_periodic(const NodalMesh& mesh, const PeriodicGroups& groups,
                             const std::optional<Vec>& axis);

/// The list Mesh::rotations. Each motion that rotates adds two entries: the rotation for its left
/// group's faces, and then the one for its right group's.
std::vector<Rotation> face_rotations(const PeriodicMotions& motions);

}  // namespace hexflux
