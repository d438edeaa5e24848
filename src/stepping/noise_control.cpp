#include "hexflux/stepping/noise_control.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hexflux {

namespace {

// Noise must stand clear of round-off.
constexpr double kLeastNoise = 1e-8;
constexpr double kLeastNoiseInEpsilons = 200;

// A sharp front sends a faint, fast ripple ahead of itself. Noise is harmless while it is below
// this fraction of the flow's own motion.
constexpr double kHarmlessFraction = 0.05;

// Forced noise comes in bursts, so this many times its known size is tolerated.
constexpr double kBurst = 4;

// The first state may be rough. Its noise is tolerated while it fades by this in each step.
constexpr double kFading = 0.9;

constexpr int kTrialSteps = 24;
constexpr int kLeastTrialAttempts = 4;
// Forced noise falls in proportion to the step, and bred noise at least this many times further.
constexpr double kDeadNoise = 16;
// Half of a step may still be unstable, so noise counts as forced only if it outlives this.
constexpr int kHalvingsForForced = 2;
constexpr int kMostHalvings = 3;

constexpr double kShortening = 1.2;

// The flow may change, so a verdict is relaxed after this long, and each trial doubles the wait.
constexpr int kPatienceInSteps = 500;
constexpr int kLeastPatience = 32;

constexpr const char* kNoiseRecord = "hexflux/state/noise";
constexpr const char* kLoudRecord = "hexflux/state/noise-loud";
constexpr const char* kTrialRecord = "hexflux/state/noise-trial";
constexpr const char* kLeastRadiiRecord = "hexflux/state/noise-radii";

}  // namespace

NoiseControl::NoiseControl(int levels, int steps_in_cycle, Precision precision)
    : least_noise_(std::max(kLeastNoise, kLeastNoiseInEpsilons * epsilon_of(precision))),
      has_cycles_(steps_in_cycle > 1),
      trial_attempts_(std::max(kLeastTrialAttempts, kTrialSteps / steps_in_cycle)),
      patience_(std::max(kLeastPatience, kPatienceInSteps / steps_in_cycle)),
      least_radii_(levels) {
    // A cycle is long enough for noise to grow in the very first.
    if (has_cycles_) start_noise_ = 0;
}

bool NoiseControl::accepts(const Noise& noise, double radius, double greatest_radius) {
    const auto loudest = std::ranges::max_element(noise.of_levels);
    if (trial_) return follow_trial(*loudest, greatest_radius);
    start_noise_ = start_noise_ ? kFading * *start_noise_ : kBurst * *loudest;
    const double allowed =
        std::max({least_noise_, *start_noise_, tolerated_, kHarmlessFraction * noise.motion});
    // Sharp sound flickers from one cycle to the next, whereas an unstable mode keeps growing.
    const bool may_flicker =
        has_cycles_ && !was_loud_ && *loudest <= kBurst * kHarmlessFraction * noise.motion;
    was_loud_ = *loudest > allowed;
    if (!was_loud_ || may_flicker || radius >= greatest_radius) {
        wait(*loudest);
        return true;
    }
    const auto level = static_cast<int>(loudest - noise.of_levels.begin());
    trial_ = {level, *loudest, radius};
    was_loud_ = false;
    patience_ *= 2;
    start_counting();
    return false;
}

bool NoiseControl::follow_trial(double noise, double greatest_radius) {
    Trial& trial = *trial_;
    if (noise > kBurst * trial.noise && trial.halvings < kMostHalvings) {
        ++trial.halvings;
        start_counting();
        return false;
    }
    if (2 * ++attempts_ > trial_attempts_) peak_ = std::max(peak_, slowdown() * noise);
    if (attempts_ < trial_attempts_) return true;

    if (kDeadNoise * peak_ < trial.noise) {
        // Noise from a rough start dies too, but does not come back.
        if (std::exchange(has_died_, true))
            least_radii_[trial.level] =
                std::ldexp(std::min(kShortening * slowdown() / 2 * trial.radius, greatest_radius),
                           -trial.level);
        trial_.reset();
    } else if (trial.halvings < kHalvingsForForced) {
        ++trial.halvings;
    } else {
        tolerated_ = kBurst * std::max(trial.noise, peak_);
        trial_.reset();
    }
    start_counting();
    return true;
}

void NoiseControl::wait(double noise) {
    peak_ = std::max(peak_, noise);
    if (++attempts_ < patience_) return;
    tolerated_ = std::min(tolerated_, kBurst * peak_);
    for (double& radius : least_radii_) radius /= kShortening;
    has_died_ = false;
    start_counting();
}

void NoiseControl::start_counting() {
    attempts_ = 0;
    peak_ = 0;
}

void NoiseControl::save(RunState& state) const {
    state.records[kNoiseRecord] = {tolerated_,
                                   patience_,
                                   static_cast<double>(attempts_),
                                   peak_,
                                   has_died_ ? 1.0 : 0.0,
                                   start_noise_.value_or(-1)};
    state.records[kLeastRadiiRecord] = least_radii_;
    if (has_cycles_) state.records[kLoudRecord] = {was_loud_ ? 1.0 : 0.0};
    if (trial_)
        state.records[kTrialRecord] = {static_cast<double>(trial_->level), trial_->noise,
                                       trial_->radius, static_cast<double>(trial_->halvings)};
}

void NoiseControl::restore(const RunState& state, bool same_levels) {
    const auto* record = state.find(kNoiseRecord, 6);
    if (record == nullptr) return;
    tolerated_ = (*record)[0];
    if ((*record)[5] >= 0) start_noise_ = (*record)[5];
    const auto* radii = state.find(kLeastRadiiRecord, least_radii_.size());
    if (!same_levels || radii == nullptr) return;
    least_radii_ = *radii;
    patience_ = (*record)[1];
    attempts_ = static_cast<int>((*record)[2]);
    peak_ = (*record)[3];
    has_died_ = (*record)[4] != 0;
    if (const auto* loud = state.find(kLoudRecord, 1)) was_loud_ = (*loud)[0] != 0;
    if (const auto* trial = state.find(kTrialRecord, 4))
        trial_ = {std::clamp(static_cast<int>((*trial)[0]), 0, static_cast<int>(radii->size()) - 1),
                  (*trial)[1], (*trial)[2],
                  std::clamp(static_cast<int>((*trial)[3]), 1, kMostHalvings)};
}

}  // namespace hexflux
