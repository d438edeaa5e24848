#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "hexflux/mesh/boundary_role.hpp"
#include "hexflux/mesh/motion.hpp"
#include "hexflux/mesh/zone_labels.hpp"

namespace hexflux {

/// What a file states of its groups, beyond their faces. Names are in lower case.
struct StatedGroups {
    /// For a pair of groups, the rotation that takes the first onto the second; its angle may be 0.
    /// It has no offset, since the groups' nodes give that in whatever units the mesh has.
    std::map<std::pair<std::string, std::string>, Motion> turns = {};
    /// The groups that bound the fluid even where a face has elements on both sides.
    std::set<std::string> walls = {};
    /// The groups that only label faces, in a format that has boundary conditions too.
    std::set<std::string> labels = {};
    /// The groups whose faces must all meet others. Each has a name that fits in a message.
    std::set<std::string> joints = {};
    /// With [free-stream], a boundary that has a role needs no section.
    BoundaryRoles roles = {};
    std::optional<ReferenceChord> chord = {};
    ZoneLabels zones = {};

    std::optional<Motion> turn(const std::string& from, const std::string& onto) const;

    /// `new_names` has the new name for each old one that changes.
    void rename(const std::map<std::string, std::string>& new_names);
};

}  // namespace hexflux
