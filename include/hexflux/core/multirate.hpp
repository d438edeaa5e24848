#pragma once

#include <algorithm>
#include <array>
#include <bit>

namespace hexflux {

/// The multirate scheme. Level l has a stage every 2^l ticks, and every level takes the same
/// seven-stage, third-order step in two-register form. Stage i is at i/7 of the step, so whenever a
/// level is active all finer ones are too, at the same time. A cycle ends with a step of the
/// coarsest.
struct Multirate {
    static constexpr int kStages = 7;
    static constexpr int kMostLevels = 12;

    /// The weights b. Three are free, and were chosen for the longest step on the spectrum at p3.
    static constexpr std::array<double, kStages> kWeights{
        0.2282205767252102,  0.055, -0.14674636686181206, 0.139, 0.406836216959385,
        0.21198957317721687, 0.1057};

    /// The weight of stage i's du/dt in the next stage's state, which puts that at its time.
    static constexpr double subdiagonal(int stage) {
        if (stage == kStages - 1) return kWeights[stage];
        double summed = 0;
        for (int i = 0; i < stage; ++i) summed += kWeights[i];
        return (stage + 1.0) / kStages - summed;
    }

    /// The coarsest level that has a stage at this tick of a cycle, if the mesh has so many.
    static constexpr int coarsest_active(int tick) {
        return std::min(std::countr_zero(static_cast<unsigned>(tick)), kMostLevels);
    }

    /// The finest level's steps in a cycle. With few levels the coarsest takes two steps, since the
    /// work at the end of a cycle would otherwise be felt.
    static constexpr int steps_in_cycle(int levels) {
        return levels == 1 ? 1 : levels <= 5 ? 1 << levels : 1 << (levels - 1);
    }

    static constexpr int stage_of(int level, int tick) { return (tick >> level) % kStages; }
};

}  // namespace hexflux
