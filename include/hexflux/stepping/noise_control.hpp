#pragma once

#include <optional>
#include <vector>

#include "hexflux/core/precision.hpp"
#include "hexflux/core/run_state.hpp"

namespace hexflux {

/// What NoiseWatch found in one attempt, as fractions of the variables' scales.
struct Noise {
    std::vector<double> of_levels;
    double motion = 0;  ///< The greatest change over a step, anywhere.
};

/// Decides whether the step breeds the noise that is found, and shortens it if so. New noise
/// rejects an attempt and starts a trial of shorter steps. Noise that then dies, and comes back, is
/// bred by the step, which stays shorter. Noise that lives on is forced, as by a shock or a
/// switching boundary, and is tolerated.
class NoiseControl {
public:
    NoiseControl(int levels, int steps_in_cycle, Precision precision);

    /// Returns whether a physical attempt may be accepted. If not, it is to be taken again at half
    /// the length. `radius` is the spectral radius that has set the finest level's step. From
    /// `greatest_radius` on, that step is too short to be the cause of any noise.
    bool accepts(const Noise& noise, double radius, double greatest_radius);

    /// The least spectral radius that a level may be given.
    double least_radius(int level) const { return least_radii_[level]; }
    /// How many times shorter the steps are, for a trial.
    double slowdown() const { return trial_ ? 1 << trial_->halvings : 1; }

    void save(RunState& state) const;
    /// If the levels have changed, only the tolerated noise is kept.
    void restore(const RunState& state, bool same_levels);

private:
    struct Trial {
        int level;
        double noise;   // The noise that started the trial.
        double radius;  // The spectral radius that set the step then.
        int halvings = 1;
    };

    bool follow_trial(double noise, double greatest_radius);
    void wait(double noise);
    void start_counting();

    double least_noise_;
    bool has_cycles_;
    int trial_attempts_;
    double patience_;  // The attempts after which a verdict is relaxed.
    std::vector<double> least_radii_;
    std::optional<double> start_noise_;
    double tolerated_ = 0;
    bool was_loud_ = false;  // The last cycle was accepted with more noise than is allowed.
    bool has_died_ = false;  // The noise has died in a recent trial.
    std::optional<Trial> trial_;
    // Since the trial or the wait began.
    int attempts_ = 0;
    double peak_ = 0;
};

}  // namespace hexflux
