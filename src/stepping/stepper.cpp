#include "hexflux/stepping/stepper.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace hexflux {

namespace {

constexpr double kRoundOff = 64 * std::numeric_limits<double>::epsilon();

// The error given to a step whose result is not a flow at all.
constexpr double kFailedStepError = 100;

// A step that is this small a fraction of the time cannot finish any run.
constexpr double kCollapsed = 1e-13;

// Shorter steps cannot save a flow that the mesh does not resolve, so the retries are limited.
constexpr double kLeastCaution = 1.0 / 16;
constexpr double kRecovery = 1.02;

// A measurement costs about as much as ten steps. One at the start may only shorten the step, since
// the flow is still changing fast; the next comes when it has settled.
constexpr int kFirstMeasurement = 20;
constexpr int kMeasurementInterval = 1000;

// A measurement may be a tenth low, and does not say where on its circle the eigenvalue lies. With
// this margin, the default step is stable even on the imaginary axis.
constexpr double kMeasurementMargin = 1.3;

// A measurement further above the estimate than this has found a term that the estimate lacks.
constexpr double kAgreement = 1.1;

constexpr const char* kMeasurementRecord = "hexflux/state/stiffness";
constexpr const char* kCautionRecord = "hexflux/state/caution";
constexpr const char* kControlRecord = "intg/pi";
constexpr const char* kExcessRecord = "hexflux/state/time-excess";

}  // namespace

double Schedule::slack(double time) const {
    return 1e-9 * interval + kRoundOff * std::abs(time);
}

double Schedule::after(double time) const {
    return origin +
           interval * std::max(0.0, std::floor((time + slack(time) - origin) / interval) + 1);
}

bool Schedule::includes(double time) const {
    return std::abs(origin + interval * std::max(0.0, std::round((time - origin) / interval)) -
                    time) <= slack(time);
}

Stepper::Stepper(const TimeSettings& settings)
    : settings_(settings),
      time_(settings.start),
      dt_(settings.dt),
      stability_limit_(settings.scheme->stability_limit()) {}

void Stepper::restore(const RunState& saved) {
    time_ = saved.time;
    accepted_ = saved.accepted;
    rejected_ = saved.rejected;
    right_hand_sides_ = saved.right_hand_sides;
    if (const auto* excess = saved.find(kExcessRecord, 1)) time_excess_ = (*excess)[0];
    if (const auto* caution = saved.find(kCautionRecord, 1)) caution_ = (*caution)[0];
    if (const auto* pair = saved.find(kMeasurementRecord, 2); pair != nullptr && settings_.cfl)
        measurement_ = {(*pair)[0], (*pair)[1]};
    if (const auto* control = saved.find(kControlRecord, 2);
        control != nullptr && settings_.control) {
        dt_ = (*control)[0];
        last_error_ = (*control)[1];
    }
}

RunState Stepper::state() const {
    RunState state{
        time_, accepted_, rejected_, right_hand_sides_, {{kExcessRecord, {time_excess_}}}};
    if (settings_.control) state.records[kControlRecord] = {dt_, last_error_};
    if (settings_.cfl) state.records[kCautionRecord] = {caution_};
    if (measurement_)
        state.records[kMeasurementRecord] = {measurement_->measured, measurement_->estimated};
    return state;
}

bool Stepper::finished() const {
    return settings_.end - time_ <= 1e-9 * settings_.dt + kRoundOff * std::abs(time_);
}

bool Stepper::wants_measurement() const {
    return accepted_ == 0 || accepted_ % kMeasurementInterval == kFirstMeasurement;
}

double Stepper::corrected(double estimated) const {
    if (!measurement_) return estimated;
    const auto [measured, estimated_then] = *measurement_;
    const double growth = std::max(0.0, estimated - estimated_then);
    const double with_margin = kMeasurementMargin * measured + growth;
    if (measured > kAgreement * estimated_then) return with_margin;
    if (measured > estimated_then) return estimated * measured / estimated_then;
    return std::min(estimated, with_margin);
}

void Stepper::follow(double estimated, std::optional<double> measured) {
    if (measured) forget_measurement();
    if (measured && std::isfinite(*measured) && (accepted_ > 0 || *measured > estimated))
        measurement_ = {*measured, estimated};
    dt_ = std::min(caution_ * settings_.cfl.value() * stability_limit_ / corrected(estimated),
                   settings_.longest_step);
}

Attempt Stepper::plan(double target) const {
    const double dt = settings_.is_fixed() ? dt_
                                           : std::max(std::min(dt_, settings_.longest_step),
                                                      settings_.shortest_step);
    const double slack = 1e-9 * dt + kRoundOff * std::abs(time_ + dt);
    if (target >= settings_.end - slack) target = settings_.end;
    const double remaining = target - time_;
    if (remaining > dt + slack) return {time_, dt};
    // A step that lands but for round-off keeps its length, so outputs do not change the answer.
    return {time_, remaining < dt - slack ? remaining : dt, target};
}

std::vector<Stage> Stepper::stages(const Attempt& attempt) const {
    std::vector<Stage> stages = settings_.scheme->stages;
    for (Stage& stage : stages) {
        stage.time = attempt.start + stage.time * attempt.dt;
        stage.dt = attempt.dt;
    }
    return stages;
}

bool Stepper::has_collapsed(double dt) const {
    return dt <= std::max(settings_.shortest_step, kCollapsed * std::abs(time_));
}

bool Stepper::control(Attempt& attempt, const StepOutcome& outcome) {
    const PiControl& pi = *settings_.control;
    const bool failed = std::isnan(outcome.error) || (outcome.error < 1 && !outcome.physical);
    // A uniform flow can have no error at all, and the controller divides by it.
    const double error = failed ? kFailedStepError : std::max(outcome.error, 1e-30);
    const double order = settings_.scheme->order;
    double factor =
        pi.safety * std::pow(error, -pi.alpha / order) * std::pow(last_error_, pi.beta / order);
    attempt.error = error;
    attempt.accepted = error < 1;
    if (!attempt.accepted) factor = std::min(factor, 0.999);
    dt_ = attempt.dt * std::clamp(factor, pi.least_factor, pi.greatest_factor);
    if (attempt.accepted) last_error_ = error;
    return attempt.accepted || !has_collapsed(attempt.dt);
}

bool Stepper::retreat(const Attempt& attempt) {
    if (has_collapsed(dt_)) return false;
    if (attempt.accepted) {
        caution_ = std::min(1.0, kRecovery * caution_);
        return true;
    }
    if (measurement_ && measurement_->measured < measurement_->estimated) forget_measurement();
    caution_ /= 2;
    dt_ = attempt.dt / 2;
    return caution_ >= kLeastCaution;
}

bool Stepper::judge(Attempt& attempt, const StepOutcome& outcome) {
    right_hand_sides_ += std::ssize(settings_.scheme->stages);
    attempt.number = accepted_ + rejected_;
    attempt.accepted = outcome.physical;
    if (!(settings_.control ? control(attempt, outcome)
          : settings_.cfl   ? retreat(attempt)
                            : outcome.physical))
        return false;
    if (!attempt.accepted) {
        ++rejected_;
        return true;
    }
    ++accepted_;
    const double step = attempt.dt - time_excess_;
    const double reached = time_ + step;
    time_excess_ = attempt.lands_on ? 0 : (reached - time_) - step;
    time_ = attempt.lands_on.value_or(reached);
    return true;
}

}  // namespace hexflux
