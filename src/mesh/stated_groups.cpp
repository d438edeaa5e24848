#include "hexflux/mesh/stated_groups.hpp"

namespace hexflux {

std::optional<Motion> StatedGroups::turn(const std::string& from, const std::string& onto) const {
    if (const auto found = turns.find({from, onto}); found != turns.end()) return found->second;
    if (const auto found = turns.find({onto, from}); found != turns.end())
        return Motion{found->second.axis, -found->second.degrees};
    return std::nullopt;
}

void StatedGroups::rename(const std::map<std::string, std::string>& new_names) {
    const auto renamed = [&](const std::string& name) {
        return new_names.contains(name) ? new_names.at(name) : name;
    };
    StatedGroups result{.joints = joints, .chord = chord, .zones = zones};
    for (const auto& [groups, motion] : turns)
        result.turns[{renamed(groups.first), renamed(groups.second)}] = motion;
    for (const std::string& name : walls) {
        // Some meshers call every surface a wall, and this name lets the user open one.
        if (renamed(name) == name || renamed(name) != "interior")
            result.walls.insert(renamed(name));
    }
    for (const std::string& name : labels) {
        if (!new_names.contains(name)) result.labels.insert(name);
    }
    for (const auto& [name, role] : roles) result.roles.emplace(renamed(name), role);
    *this = std::move(result);
}

}  // namespace hexflux
