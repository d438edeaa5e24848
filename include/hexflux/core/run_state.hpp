#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hexflux {

/// All that a restart needs, besides the solution, to go on with the same bits.
struct RunState {
    double time = 0;
    std::int64_t accepted = 0;
    std::int64_t rejected = 0;
    std::int64_t right_hand_sides = 0;

    /// Of controllers and plugins, by path in the snapshot.
    std::map<std::string, std::vector<double>> records = {};

    /// Null unless there is such a record with this many numbers.
    const std::vector<double>* find(const std::string& path, size_t count) const {
        const auto found = records.find(path);
        return found != records.end() && found->second.size() == count ? &found->second : nullptr;
    }
};

}  // namespace hexflux
