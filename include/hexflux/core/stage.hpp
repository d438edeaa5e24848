#pragma once

#include <optional>

namespace hexflux {

/// Writes a register as  old + blend*(sum - old) + dt*weight*rate.
/// A blend of 0 never reads `sum`, and a blend of 1 never reads `old`.
struct Combination {
    double blend = 0;
    double weight = 0;

    bool operator==(const Combination&) const = default;
};

/// One Runge-Kutta stage: what a scheme asks of the solver.
struct Stage {
    double time = 0;  ///< At which boundaries and sources are evaluated.
    double dt = 0;
    bool first = false;
    bool last = false;
    Combination work = {};  ///< The next stage's state or, in the last stage, the step's result.
    std::optional<Combination> sum = {};
    double error_weight = 0;         ///< Of this stage's rate in the error estimate.
    Combination previous_work = {};  ///< The stage before's.
    Combination previous_sum = {};
    /// Its place in a multirate cycle, where `dt` is the finest level's step; otherwise -1.
    int tick = -1;
    bool is_local = false;     ///< Each point's step is `dt` times its own local step.
    bool is_implicit = false;  ///< It is a whole step, in which du/dt is evaluated at trial states.
};

/// How an adaptive step's error is measured.
struct ErrorNorm {
    double absolute = 0;
    double relative = 0;
    bool uniform = false;  ///< The maximum, and not the root mean square.
};

/// What the solver reports of a finished step.
struct StepOutcome {
    bool physical = true;  ///< Finite, with positive density and pressure.
    double error = 0;      ///< Below 1 when within the ErrorNorm.
    bool noisy = false;    ///< Under the cfl controller: it may have been unstable.
};

}  // namespace hexflux
