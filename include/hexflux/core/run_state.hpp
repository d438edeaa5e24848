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

/// Where a run stands between two steps.
struct RunStatus {
    double time = 0;  ///< A steady run stays at tstart.
    /// Steps so far. With several levels they are the finest level's, many to a cycle.
    std::int64_t accepted = 0;
    std::int64_t rejected = 0;
    std::int64_t right_hand_sides = 0;
    double dt = 0;   ///< The next attempt's length, unless it is shortened to land on an output.
    int stride = 1;  ///< The steps that were last accepted together, as one cycle.
    bool finished = false;
    bool steady = false;
    bool by_newton = false;  ///< Its steps are so few that a history takes them all.
    /// The case left its steps to be chosen, and counts them as if explicit. They are implicit, and
    /// so each stands for any number of those.
    bool is_unasked = false;

    /// Whether the last cycle took the count of steps to, or past, `offset` plus a multiple of
    /// `interval`. With no offset, this also holds at the start.
    bool passed_multiple(std::int64_t interval, std::int64_t offset = 0) const {
        return accepted >= offset && (is_unasked || (accepted - offset) % interval < stride);
    }

    bool row_is_due(std::int64_t interval) const { return by_newton || passed_multiple(interval); }

    RunState counts() const { return {time, accepted, rejected, right_hand_sides}; }
    void take_counts(const RunState& saved) {
        accepted = saved.accepted;
        rejected = saved.rejected;
        right_hand_sides = saved.right_hand_sides;
    }
};

}  // namespace hexflux
