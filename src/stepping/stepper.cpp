#include "hexflux/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hexflux {

namespace {

constexpr double kRoundOff = 64 * std::numeric_limits<double>::epsilon();

// The error given to a step whose result is unphysical.
constexpr double kFailedStepError = 100;

// A step that is this small a fraction of the time cannot finish any run.
constexpr double kCollapsed = 1e-13;

// Shorter steps cannot save a flow that the mesh does not resolve, so the retries are limited.
constexpr double kLeastStepFraction = 1.0 / 16;
constexpr double kRecovery = 1.02;
// Newton's method fails on a rough start until the steps are far shorter, but not for long.
constexpr double kImplicitRetreat = 4;
constexpr double kImplicitRecovery = 1.5;

constexpr double kEvenedSteps = 4;

constexpr const char* kStepFractionRecord = "hexflux/state/caution";
constexpr const char* kControlRecord = "intg/pi";
constexpr const char* kExcessRecord = "hexflux/state/time-excess";

}  // namespace

double Schedule::slack(double time) const {
    // An interval far longer than the run must not make its first steps count as the origin.
    return 1e-9 * std::min(interval, std::abs(time - origin)) + kRoundOff * std::abs(time);
}

Schedule Schedule::from_list(double origin, std::vector<double> times) {
    double least_gap = std::numeric_limits<double>::max();
    for (size_t i = 1; i < times.size(); ++i)
        least_gap = std::min(least_gap, times[i] - times[i - 1]);
    return {origin, least_gap, std::move(times)};
}

std::int64_t Schedule::count_between(double start, double end) const {
    if (listed.empty())
        return static_cast<std::int64_t>(std::ceil((end - start) / interval - 1e-9));
    return 1 +
           std::ranges::count_if(listed, [&](double time) { return time > start && time < end; });
}

double Schedule::after(double time) const {
    if (!listed.empty()) {
        const auto next = std::ranges::upper_bound(listed, time + slack(time));
        return next != listed.end() ? *next : std::numeric_limits<double>::infinity();
    }
    return origin +
           interval * std::max(0.0, std::floor((time + slack(time) - origin) / interval) + 1);
}

bool Schedule::includes(double time) const {
    if (!listed.empty()) {
        const auto next = std::ranges::lower_bound(listed, time - slack(time));
        return next != listed.end() && *next <= time + slack(time);
    }
    return std::abs(origin + interval * std::max(0.0, std::round((time - origin) / interval)) -
                    time) <= slack(time);
}

Stepper::Stepper(const TimeSettings& settings)
    : settings_(settings),
      status_{.dt = settings.dt * settings.steps_in_cycle(),
              .stride = settings.steps_in_cycle(),
              .is_unasked = settings.implicit && settings.implicit->is_unasked},
      stability_limit_(settings.scheme->stability_limit()) {
    move_to(settings.start);
}

void Stepper::restore(const RunState& saved) {
    move_to(saved.time);
    status_.take_counts(saved);
    if (const auto* excess = saved.find(kExcessRecord, 1)) time_excess_ = (*excess)[0];
    if (const auto* fraction = saved.find(kStepFractionRecord, 1)) step_fraction_ = (*fraction)[0];
    if (settings_.implicit) status_.dt *= step_fraction_;
    if (const auto* control = saved.find(kControlRecord, 2);
        control != nullptr && settings_.control) {
        status_.dt = (*control)[0];
        last_error_ = (*control)[1];
    }
}

void Stepper::save(RunState& state) const {
    state.records[kExcessRecord] = {time_excess_};
    if (settings_.control) state.records[kControlRecord] = {status_.dt, last_error_};
    if (settings_.cfl || settings_.implicit) state.records[kStepFractionRecord] = {step_fraction_};
}

void Stepper::move_to(double time) {
    status_.time = time;
    status_.finished = settings_.end - time <= 1e-9 * settings_.dt + kRoundOff * std::abs(time);
}

void Stepper::follow(double stiffness) {
    const double step = step_fraction_ * settings_.cfl.value() * stability_limit_ / stiffness;
    status_.dt = std::min(step * settings_.steps_in_cycle(), settings_.longest_step);
}

Attempt Stepper::plan(double target) const {
    const double dt = settings_.is_fixed() ? status_.dt
                                           : std::max(std::min(status_.dt, settings_.longest_step),
                                                      settings_.shortest_step);
    const double slack = 1e-9 * dt + kRoundOff * std::abs(status_.time + dt);
    if (target >= settings_.end - slack) target = settings_.end;
    const double remaining = target - status_.time;
    // Equal steps, since a short one to land with would cost nearly as much as any.
    if (settings_.implicit && settings_.control && remaining > dt + slack &&
        remaining < kEvenedSteps * dt)
        return {status_.time, remaining / std::ceil((remaining - slack) / dt)};
    if (remaining > dt + slack) return {status_.time, dt};
    // A step that lands but for round-off keeps its length, so outputs do not change the answer.
    return {status_.time, remaining < dt - slack ? remaining : dt, target};
}

std::vector<Stage> Stepper::stages(const Attempt& attempt) const {
    std::vector<Stage> stages = settings_.scheme->stages;
    if (settings_.levels() > 1) {
        const int ticks = Multirate::kBeats * settings_.steps_in_cycle();
        stages.clear();
        for (int tick = 0; tick < ticks; ++tick) {
            if (Multirate::coarsest_active(tick) < 0) continue;
            stages.push_back({.time = attempt.start + attempt.dt * tick / ticks,
                              .dt = attempt.dt / settings_.steps_in_cycle(),
                              .first = tick == 0,
                              .tick = tick});
        }
        stages.back().last = true;
        return stages;
    }
    for (Stage& stage : stages) {
        stage.time = attempt.start + stage.time * attempt.dt;
        stage.dt = attempt.dt;
    }
    return stages;
}

bool Stepper::has_collapsed(double dt) const {
    return dt <= std::max(settings_.shortest_step, kCollapsed * std::abs(status_.time));
}

bool Stepper::control(Attempt& attempt, const StepOutcome& outcome) {
    const PiControl& pi = *settings_.control;
    const bool failed = std::isnan(outcome.error) || (outcome.error < 1 && !outcome.physical);
    // A uniform flow can have no error at all, and the controller divides by it.
    const double error = failed ? kFailedStepError : std::max(outcome.error, 1e-30);
    const double order = settings_.order();
    double factor =
        pi.safety * std::pow(error, -pi.alpha / order) * std::pow(last_error_, pi.beta / order);
    attempt.error = error;
    attempt.accepted = error < 1;
    if (!attempt.accepted) factor = std::min(factor, 0.999);
    status_.dt = attempt.dt * std::clamp(factor, pi.least_factor, pi.greatest_factor);
    if (attempt.accepted) last_error_ = error;
    return attempt.accepted || !has_collapsed(attempt.dt);
}

bool Stepper::retreat(const Attempt& attempt, const StepOutcome& outcome) {
    if (has_collapsed(status_.dt)) return false;
    if (attempt.accepted) {
        step_fraction_ = std::min(1.0, std::pow(kRecovery, settings_.levels()) * step_fraction_);
        return true;
    }
    if (!outcome.physical) step_fraction_ /= 2;
    status_.dt = attempt.dt / 2;
    return step_fraction_ >= kLeastStepFraction;
}

bool Stepper::shorten_fixed_step(const Attempt& attempt) {
    step_fraction_ = attempt.accepted ? std::min(1.0, kImplicitRecovery * step_fraction_)
                                      : attempt.dt / settings_.dt / kImplicitRetreat;
    status_.dt = step_fraction_ * settings_.dt;
    return attempt.accepted || !has_collapsed(attempt.dt);
}

bool Stepper::judge(Attempt& attempt, const StepOutcome& outcome) {
    if (!settings_.implicit)
        status_.right_hand_sides +=
            std::lround(settings_.active_fraction() * settings_.steps_in_cycle() *
                        static_cast<double>(settings_.scheme->stages.size()));
    attempt.number = status_.accepted + status_.rejected;
    attempt.accepted = outcome.physical && !outcome.noisy;
    if (!(settings_.control    ? control(attempt, outcome)
          : settings_.cfl      ? retreat(attempt, outcome)
          : settings_.implicit ? shorten_fixed_step(attempt)
                               : outcome.physical))
        return false;
    if (!attempt.accepted) {
        ++status_.rejected;
        return true;
    }
    status_.accepted += settings_.steps_in_cycle();
    const double step = attempt.dt - time_excess_;
    const double reached = status_.time + step;
    time_excess_ = attempt.lands_on ? 0 : (reached - status_.time) - step;
    move_to(attempt.lands_on.value_or(reached));
    return true;
}

}  // namespace hexflux
