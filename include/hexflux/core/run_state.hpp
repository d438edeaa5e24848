#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hexflux {

/// Everything besides the solution that a restart needs to continue bit for bit.
struct RunState {
    double time = 0;
    std::int64_t accepted = 0;
    std::int64_t rejected = 0;
    std::int64_t right_hand_sides = 0;

    /// The state of controllers and plugins, keyed by its path in the snapshot.
    std::map<std::string, std::vector<double>> records = {};

    /// Returns the record at `path`, or null if it is missing or does not hold `count` numbers.
    const std::vector<double>* find(const std::string& path, size_t count) const {
        const auto found = records.find(path);
        return found != records.end() && found->second.size() == count ? &found->second : nullptr;
    }
};

}  // namespace hexflux
