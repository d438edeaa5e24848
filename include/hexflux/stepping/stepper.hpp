#pragma once

#include "hexflux/core/run_state.hpp"
#include "hexflux/stepping/settings.hpp"

namespace hexflux {

/// Times that recur: origin + k*interval for k = 0, 1, ... They do not shift with a restart.
struct Schedule {
    double origin = 0;
    double interval = 1;
    /// If there are any, these increasing times stand for the regular ones, and `interval` is the
    /// least gap between them.
    std::vector<double> listed = {};

    static Schedule from_list(double origin, std::vector<double> times);

    /// The first that is later than `time` by more than round-off.
    double after(double time) const;
    bool includes(double time) const;
    /// How many are later than `start`, up to `end`, if `end` counts as one.
    std::int64_t count_between(double start, double end) const;

    /// Whether its times can be told apart, up to this one.
    bool resolves(double time) const { return time + interval / 1024 != time; }

private:
    double slack(double time) const;
};

/// One try at a step or, with several levels, at a cycle.
struct Attempt {
    double start = 0;
    double dt = 0;
    std::optional<double> lands_on = {};
    // Stepper::judge() sets the rest.
    std::int64_t number = 0;  ///< The count of attempts before it.
    bool accepted = false;
    std::optional<double> error = {};
};

/// Keeps the time, and chooses each step's length.
class Stepper {
public:
    explicit Stepper(const TimeSettings& settings);

    void restore(const RunState& saved);
    /// Adds the controller's records.
    void save(RunState& state) const;

    const RunStatus& status() const { return status_; }
    double stability_limit() const { return stability_limit_; }

    /// Under the cfl controller, with each new state: the spectral radius that sets the finest
    /// level's step.
    void follow(double stiffness);

    /// For implicit steps: the next one's length, and the work of each.
    void propose(double dt) { status_.dt = std::min(dt, settings_.longest_step); }
    void count_right_hand_sides(std::int64_t count) { status_.right_hand_sides += count; }

    /// The next step, shortened if it would pass `target` or the end.
    Attempt plan(double target) const;
    std::vector<Stage> stages(const Attempt& attempt) const;

    /// Accepts or rejects an attempt. Returns false if the run cannot go on from it: a fixed
    /// explicit step that went wrong, or another that has collapsed.
    bool judge(Attempt& attempt, const StepOutcome& outcome);

private:
    void move_to(double time);
    bool has_collapsed(double dt) const;
    bool control(Attempt& attempt, const StepOutcome& outcome);
    bool retreat(const Attempt& attempt, const StepOutcome& outcome);
    bool shorten_fixed_step(const Attempt& attempt);

    TimeSettings settings_;
    RunStatus status_;
    double time_excess_ = 0;  // Kahan's compensation, so that many steps still land on a target.
    double last_error_ = 1;
    double stability_limit_;
    double step_fraction_ = 1;  // Shortens the steps for a while, after one has failed.
};

}  // namespace hexflux
