#pragma once

#include <cstdint>
#include <map>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// The zone of a mesh that has no volume group.
inline constexpr const char* kWholeZone = "fluid";

/// Which zone each element is in. It goes by the elements' labels, since every edit keeps those.
struct ZoneLabels {
    Names names = {};
    /// The first label of each run of labels, and that run's index in `names`.
    std::map<std::int64_t, int> runs = {};

    int zone_of(std::int64_t label) const {
        const auto next = runs.upper_bound(label);
        return next == runs.begin() ? 0 : std::prev(next)->second;
    }

    /// Puts this label, and all above it, in the zone of this name. Labels must come in order.
    void add(std::int64_t label, const std::string& name) {
        const auto zone = static_cast<int>(index_in(names, name));
        if (zone == std::ssize(names)) names.push_back(name);
        if (runs.empty() || runs.rbegin()->second != zone) runs[label] = zone;
    }

    std::string name_of(std::int64_t label) const {
        return names.empty() ? kWholeZone : names[zone_of(label)];
    }
};

}  // namespace hexflux
