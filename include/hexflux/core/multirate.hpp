#pragma once

#include <algorithm>
#include <array>
#include <bit>

namespace hexflux {

/// The multirate scheme. Every level takes the same third-order step in two-register form, which
/// for level l is ten beats of 2^l ticks. Each of the first nine starts with a stage, and on the
/// last the level rests. So whenever a level is active all finer ones are too, at the same time. A
/// cycle ends with a step of the coarsest.
struct Multirate {
    static constexpr int kBeats = 10;
    static constexpr int kStages = kBeats - 1;
    static constexpr int kMostLevels = 12;

    /// The weights b. Five are free, and were chosen for the longest step on one level and across
    /// several: for waves, for diffusion, and for sound that runs along a face between levels,
    /// which only the scheme itself damps.
    static constexpr std::array<double, kStages> kWeights{
        0.10521581400810097,  0.087699662724938496, 0.06036769624578564,
        0.095488975270343127, 0.12460008448259625,  -0.10117279278560533,
        0.074443632287161735, 0.36095557088630253,  0.19240135688037666};

    /// Across levels, waves are stable up to this fraction of the step that they allow on one.
    static constexpr double kWavesAcrossLevels = 0.92;

    /// Across levels, the scheme is stable within a disc that reaches this far along the negative
    /// real axis for each tick, and whose centre is at this fraction of that.
    static constexpr double kDiscReach = 1.02;
    static constexpr double kDiscCentre = 0.42;

    /// The weight of stage i's du/dt in the next stage's state, which puts that at its time.
    static constexpr double subdiagonal(int stage) {
        if (stage == kStages - 1) return kWeights[stage];
        double summed = 0;
        for (int i = 0; i < stage; ++i) summed += kWeights[i];
        return (stage + 1.0) / kBeats - summed;
    }

    static constexpr int beat_of(int level, int tick) { return (tick >> level) % kBeats; }

    /// The coarsest level that has a stage at this tick of a cycle, if the mesh has so many. It is
    /// -1 while the finest rests.
    static constexpr int coarsest_active(int tick) {
        const int level = std::min(std::countr_zero(static_cast<unsigned>(tick)), kMostLevels);
        return beat_of(level, tick) == kStages ? level - 1 : level;
    }

    /// The finest level's steps in a cycle. With few levels the coarsest takes two steps, since the
    /// work at the end of a cycle would otherwise be felt.
    static constexpr int steps_in_cycle(int levels) {
        return levels == 1 ? 1 : levels <= 5 ? 1 << levels : 1 << (levels - 1);
    }
};

}  // namespace hexflux
