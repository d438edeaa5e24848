#pragma once

#include <cstdint>
#include <vector>

namespace hexflux {

/// What each level of multirate stepping holds on all ranks, finest first.
struct LevelSizes {
    std::vector<std::int64_t> elements = {};
    /// The work of a stage, in evaluations of one value of a quad or a hex.
    std::vector<std::int64_t> work = {};

    int count() const { return static_cast<int>(elements.size()); }

    /// The work of all levels, and its mean over the stages of a cycle.
    double whole_work() const;
    double active_work() const;

    /// The first `count` levels, with all coarser ones merged into the last.
    LevelSizes merged(int count) const;
};

}  // namespace hexflux
