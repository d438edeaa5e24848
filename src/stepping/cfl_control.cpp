#include "hexflux/stepping/cfl_control.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

// A measurement costs about as much as twenty steps of the whole mesh. One at the start may only
// shorten the step, since the flow is still changing fast; the next comes when it has settled.
constexpr int kFirstMeasurement = 20;
constexpr int kMeasurementInterval = 1000;

// New levels must save this fraction of the work, to pay for laying the mesh out again.
constexpr double kWorthwhileSaving = 0.12;
// On a small mesh that takes as long as many steps, so the old levels must first have wasted the
// time of this many stages' launches.
constexpr double kLayoutInStages = 1000;

// When a coarser level comes to shorten the finest one's step by this factor, the levels are looked
// at sooner.
constexpr double kUrgentExcess = 1.25;
constexpr int kUrgentLooks = 20;

// Noise that outlives a step this many times shorter than the stable one is not the step's.
constexpr double kMostUnderestimate = 4;

constexpr const char* kLevelsRecord = "hexflux/state/levels-chosen";

double margin_for(const Problem& problem) {
    const bool upwind = problem.riemann != "central" && !problem.is_split();
    return upwind ? StiffnessGauge::kUpwindMargin : StiffnessGauge::kCentralMargin;
}

}  // namespace

CflControl::CflControl(System& system, TimeSettings settings)
    : system_(system),
      settings_(std::move(settings)),
      stiffness_(system),
      gauge_(settings_.levels(), margin_for(system.problem())),
      noise_(settings_.levels(), settings_.steps_in_cycle(), system.problem().precision) {
    // The entropy filter's switching looks like noise, and the filter bounds any real noise.
    if (system.problem().stabilisation.entropy_filter) return;
    watch_.emplace(system, workspace_.emplace(system.blocks(), "workspace"), settings_);
    // Shock capturing comes and goes, so what is measured would not last.
    if (!captures_shocks(system.problem())) power_iteration_.emplace(system, *workspace_);
}

StepOutcome CflControl::outcome() {
    if (!watch_) return system_.outcome();
    const Noise noise = watch_->noise();
    StepOutcome outcome = system_.outcome();
    if (outcome.physical) {
        outcome.noisy = !noise_.accepts(noise, radius_,
                                        kMostUnderestimate * *settings_.cfl * estimated_radius_);
    } else {
        gauge_.distrust();
    }
    return outcome;
}

void CflControl::start(Stepper& stepper, const RunState* saved, bool levels_are_new) {
    const bool goes_on = saved != nullptr && !levels_are_new;
    if (goes_on) gauge_.restore(*saved);
    if (saved != nullptr) noise_.restore(*saved, goes_on);
    choose_step(stepper, stepper.status().accepted == 0 || levels_are_new);
    const auto* chosen = goes_on ? saved->find(kLevelsRecord, 2) : nullptr;
    levels_chosen_ =
        chosen != nullptr ? static_cast<std::int64_t>((*chosen)[0]) : stepper.status().accepted;
    chosen_excess_ = chosen != nullptr ? (*chosen)[1] : excess_;
}

void CflControl::follow(Stepper& stepper) {
    choose_step(stepper,
                stepper.status().passed_multiple(measurement_interval(), kFirstMeasurement));
}

void CflControl::save(RunState& state) const {
    gauge_.save(state);
    noise_.save(state);
    if (settings_.most_levels > 0)
        state.records[kLevelsRecord] = {static_cast<double>(levels_chosen_), chosen_excess_};
}

std::int64_t CflControl::measurement_interval() const {
    return std::lround(kMeasurementInterval / settings_.active_fraction());
}

std::vector<double> CflControl::estimate(double time) {
    return stiffness_.of_levels(time, {settings_.levels() > 1 ? kDiffusionAcrossLevels : 1});
}

void CflControl::measure(const RunStatus& status, const std::vector<double>& estimated) {
    const double time = status.time;
    // The estimate has margins on some terms, which the measurement is given in the same
    // proportion.
    const std::vector<double> plain = stiffness_.of_levels(time, {.reactions = 1});
    std::vector<double> measured = power_iteration_->spectral_radii(time, plain);
    // A jump in du/dt, as where a far field switches with the direction of the flow, looks like a
    // large eigenvalue. Unlike one, it shrinks as the disturbance grows, and is dropped.
    if (!std::ranges::equal(measured, plain, std::less_equal{})) {
        const std::vector<double> again =
            power_iteration_->spectral_radii(time, plain, 4 * kDisturbance);
        for (size_t level = 0; level < measured.size(); ++level) {
            const auto [least, most] = std::minmax({measured[level], again[level]});
            if (measured[level] > plain[level])
                measured[level] = most < 2 * least ? least : HUGE_VAL;
        }
    }
    for (int level = 0; level < settings_.levels(); ++level)
        gauge_.record(level, measured[level] * (estimated[level] / plain[level]), estimated[level],
                      status.accepted > 0);
}

double CflControl::corrected(int level, const std::vector<double>& estimated) const {
    return std::max(gauge_.corrected(level, estimated[level]), noise_.least_radius(level));
}

double CflControl::binding(const std::vector<double>& estimated, bool with_noise) const {
    double greatest = 0;
    for (int level = 0; level < settings_.levels(); ++level) {
        const double radius =
            with_noise ? corrected(level, estimated) : gauge_.corrected(level, estimated[level]);
        greatest = std::max(greatest, std::ldexp(radius, level));
    }
    return greatest;
}

void CflControl::choose_step(Stepper& stepper, bool measures) {
    const std::vector<double> estimated = estimate(stepper.status().time);
    if (measures && power_iteration_) measure(stepper.status(), estimated);
    radius_ = binding(estimated);
    estimated_radius_ = binding(estimated, false);
    excess_ = radius_ / corrected(0, estimated);
    stepper.follow(noise_.slowdown() * radius_);
    if (!system_.problem().depends_on_time()) return;
    // A source or an inflow may be switched on within the step.
    radius_ = std::max(radius_, binding(estimate(stepper.status().time + stepper.status().dt)));
    stepper.follow(noise_.slowdown() * radius_);
}

std::optional<Levels> CflControl::better_levels(const RunStatus& status, const LevelRule& rule) {
    // Routine changes come ever more seldom, so that two choices cannot keep taking turns.
    const std::int64_t interval = measurement_interval();
    const bool routine = status.passed_multiple(interval, kFirstMeasurement) &&
                         status.accepted >= 2 * levels_chosen_;
    const bool urgent = excess_ > kUrgentExcess * chosen_excess_ &&
                        status.passed_multiple(interval / kUrgentLooks) &&
                        status.accepted >= levels_chosen_ + levels_chosen_ / kUrgentLooks;
    if ((!routine && !urgent) || status.accepted == levels_chosen_ || noise_.slowdown() > 1)
        return std::nullopt;

    const Blocks& blocks = system_.blocks();
    const std::vector<double> estimated = estimate(status.time);
    const std::vector<double> plain = stiffness_.of_levels(status.time, {});
    std::vector<double> corrections;
    double single_rate = 0;
    for (int level = 0; level < settings_.levels(); ++level) {
        corrections.push_back(corrected(level, estimated) / estimated[level]);
        if (plain[level] > 0)
            single_rate = std::max(single_rate, corrections[level] * plain[level]);
    }
    std::vector<double> stiffness = stiffness_.of_elements(status.time, {kDiffusionAcrossLevels});
    for (int element = 0; element < blocks.mesh.size(); ++element)
        stiffness[element] *= corrections[blocks.mesh.level_of(element)];
    Levels levels = choose_levels(blocks.comm, blocks.mesh, rule, stiffness, single_rate);
    const double present = rule.cost(settings_.level_sizes, binding(estimated));
    if (!(levels.cost < (1 - kWorthwhileSaving) * present)) return std::nullopt;
    const double elapsed = static_cast<double>(status.accepted - levels_chosen_) *
                           rule.step(settings_.levels(), binding(estimated));
    if ((present - levels.cost) * elapsed < kLayoutInStages * rule.launches(settings_.levels()))
        return std::nullopt;
    return levels;
}

}  // namespace hexflux
