#include "hexflux/stepping/cfl_control.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

// A measurement costs about as much as twenty steps of the whole mesh. One at the start may only
// shorten the step, since the flow is still changing fast; the next comes when it has settled.
constexpr int kFirstMeasurement = 20;
constexpr int kMeasurementInterval = 1000;

// New levels must save this fraction of the work, to pay for laying the mesh out again. The first
// were only estimated. Later ones were measured, and a forecast is some 7% better than it proves.
constexpr double kFirstSaving = 0.05;
constexpr double kLaterSaving = 0.12;
// On a small mesh that takes as long as many steps, so levels that were chosen from the flow must
// first have wasted the time of this many stages' launches.
constexpr double kLayoutInStages = 1000;

// When a coarser level comes to shorten the finest one's step by this factor, the levels are looked
// at sooner.
constexpr double kUrgentExcess = 1.25;
constexpr int kUrgentLooks = 20;

// Noise that outlives a step this many times shorter than the stable one is not the step's.
constexpr double kMostUnderestimate = 4;

constexpr const char* kLevelsRecord = "hexflux/state/levels-chosen";
constexpr const char* kOriginRecord = "hexflux/state/levels-origin";

double margin_for(const Problem& problem) {
    const bool upwind = problem.riemann != "central" && !problem.is_split();
    return upwind ? StiffnessGauge::kUpwindMargin : StiffnessGauge::kCentralMargin;
}

// The estimate's step is the longest for waves, and a measurement's must keep within the scheme's
// disc. So with levels, a measured radius counts for this many estimated ones.
double worth_of_measurements(const Problem& problem) {
    const Scheme& scheme = scheme_named("multirate");
    return default_cfl(scheme, problem) * scheme.stability_limit() /
           (Multirate::kBeats * Multirate::kDiscReach);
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
    if (!captures_shocks(system.problem()))
        power_iteration_.emplace(system, *workspace_, settings_.scheme->centre);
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
    const auto* origin = saved != nullptr ? saved->find(kOriginRecord, 1) : nullptr;
    if (origin != nullptr) origin_ = std::max(origin_, static_cast<std::int64_t>((*origin)[0]));
    const std::int64_t steps = since_origin(stepper.status()).accepted;
    const bool goes_on = saved != nullptr && !levels_are_new;
    if (goes_on) gauge_.restore(*saved);
    if (saved != nullptr) noise_.restore(*saved, goes_on);
    choose_step(stepper, steps == 0 || levels_are_new);
    const auto* chosen = goes_on ? saved->find(kLevelsRecord, 2) : nullptr;
    levels_chosen_ = chosen != nullptr ? static_cast<std::int64_t>((*chosen)[0]) : steps;
    chosen_excess_ = chosen != nullptr ? (*chosen)[1] : excess_;
}

void CflControl::follow(Stepper& stepper) {
    choose_step(
        stepper,
        since_origin(stepper.status()).passed_multiple(measurement_interval(), kFirstMeasurement));
}

void CflControl::save(RunState& state) const {
    gauge_.save(state);
    noise_.save(state);
    if (origin_ > 0) state.records[kOriginRecord] = {static_cast<double>(origin_)};
    if (settings_.most_levels > 0)
        state.records[kLevelsRecord] = {static_cast<double>(levels_chosen_), chosen_excess_};
}

RunStatus CflControl::since_origin(RunStatus status) const {
    status.accepted -= origin_;
    return status;
}

std::int64_t CflControl::measurement_interval() const {
    return std::lround(kMeasurementInterval / settings_.active_fraction());
}

StiffnessKernel::Weights CflControl::weights() const {
    return {settings_.levels() > 1 ? kDiffusionAcrossLevels : 1};
}

std::vector<double> CflControl::estimate(double time) {
    return stiffness_.of_levels(time, weights());
}

std::vector<double> CflControl::weigh_elements(double time, StiffnessKernel::Weights weights) {
    std::vector<double> estimated = stiffness_.of_elements(time, weights);
    if (!power_iteration_) return estimated;
    std::vector<double> ratios = stiffness_.of_elements(time, {.reactions = 1});
    const double worth = settings_.levels() > 1 ? worth_of_measurements(system_.problem()) : 1;
    for (size_t i = 0; i < ratios.size(); ++i) ratios[i] = worth * estimated[i] / ratios[i];
    power_iteration_->weigh(ratios);
    return estimated;
}

std::vector<double> CflControl::measured_radii(double time, const std::vector<std::int8_t>& levels,
                                               const std::vector<double>& estimated) {
    std::vector<double> measured = power_iteration_->spectral_radii(time, levels, estimated);
    // A jump in du/dt, as where a far field switches with the direction of the flow, looks like a
    // large eigenvalue. Unlike one, it shrinks as the disturbance grows, and is dropped.
    if (!std::ranges::equal(measured, estimated, std::less_equal{})) {
        const std::vector<double> again =
            power_iteration_->spectral_radii(time, levels, estimated, 4 * kDisturbance);
        for (size_t level = 0; level < measured.size(); ++level) {
            const auto [least, most] = std::minmax({measured[level], again[level]});
            if (measured[level] > estimated[level])
                measured[level] = most < 2 * least ? least : HUGE_VAL;
        }
    }
    return measured;
}

void CflControl::measure(const RunStatus& status, const std::vector<double>& estimated) {
    weigh_elements(status.time, weights());
    const std::vector<double> measured =
        measured_radii(status.time, system_.blocks().mesh.levels, estimated);
    for (int level = 0; level < settings_.levels(); ++level)
        gauge_.record(level, measured[level], estimated[level], status.accepted > 0);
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

Levels CflControl::best_levels(double time, const LevelRule& rule) {
    const Blocks& blocks = system_.blocks();
    const std::vector<double> estimated = estimate(time);
    const std::vector<double> alone = stiffness_.of_levels(time, {});
    std::vector<double> corrections;
    double single_rate = 0;
    for (int level = 0; level < settings_.levels(); ++level) {
        corrections.push_back(corrected(level, estimated) / estimated[level]);
        if (alone[level] > 0)
            single_rate = std::max(single_rate, corrections[level] * alone[level]);
    }
    const std::vector<double> weighted = weigh_elements(time, {kDiffusionAcrossLevels});
    std::vector<double> stiffness = weighted;
    for (int element = 0; element < blocks.mesh.size(); ++element)
        stiffness[element] *= corrections[blocks.mesh.level_of(element)];
    const auto choose = [&] {
        return choose_levels(blocks.comm, blocks.mesh, rule, stiffness, single_rate);
    };
    Levels levels = choose();
    if (!power_iteration_ || (levels.sizes.count() == 1 && settings_.levels() == 1)) return levels;

    // A jump in du/dt may spoil an element's measurement, so the estimate bounds it.
    const double margin = margin_for(blocks.problem);
    const std::vector<double> measured = power_iteration_->radii_of_elements(time);
    for (size_t i = 0; i < stiffness.size(); ++i)
        stiffness[i] = std::fmin(std::max(weighted[i], stiffness[i]), margin * measured[i]);
    levels = choose();
    const int count = levels.sizes.count();
    if (count == 1) return levels;

    // An element whose neighbours are short of their limits can step further. So these levels are
    // measured as they stand, and each one's elements are scaled to agree.
    const auto by_level = [&](const std::vector<double>& values) {
        return maxima_by_level(blocks.comm, values, levels.of_elements, count);
    };
    const std::vector<double> bounds = by_level(weighted);
    const std::vector<double> assumed = by_level(stiffness);
    const std::vector<double> radii = measured_radii(time, levels.of_elements, bounds);
    StiffnessGauge gauge(count, margin);
    for (int level = 0; level < count; ++level) gauge.record(level, radii[level], bounds[level]);
    for (size_t i = 0; i < stiffness.size(); ++i) {
        const auto level = static_cast<std::uint8_t>(levels.of_elements[i]);
        stiffness[i] *= gauge.corrected(level, bounds[level]) / assumed[level];
    }
    return choose();
}

std::optional<Levels> CflControl::better_levels(const RunStatus& now, const LevelRule& rule) {
    const RunStatus status = since_origin(now);
    // Routine changes come ever more seldom, so that two choices cannot keep taking turns. So do
    // the looks themselves, if they need measurements.
    const std::int64_t interval = measurement_interval();
    const auto looks = static_cast<std::uint64_t>((status.accepted - kFirstMeasurement) / interval);
    const bool routine = status.passed_multiple(interval, kFirstMeasurement) &&
                         status.accepted >= 2 * levels_chosen_ &&
                         (!power_iteration_ || std::popcount(looks) <= 1);
    const bool urgent = excess_ > kUrgentExcess * chosen_excess_ &&
                        status.passed_multiple(interval / kUrgentLooks) &&
                        status.accepted >= levels_chosen_ + levels_chosen_ / kUrgentLooks;
    if ((!routine && !urgent) || status.accepted == levels_chosen_ || noise_.slowdown() > 1)
        return std::nullopt;

    const double radius = binding(estimate(status.time));
    const double present = rule.cost(settings_.level_sizes, radius);
    const double elapsed = static_cast<double>(status.accepted - levels_chosen_) *
                           rule.step(settings_.levels(), radius);
    const double layout =
        levels_chosen_ == 0 && power_iteration_ ? 0 : kLayoutInStages * rule.stage(0, false);
    if (present * elapsed < layout) return std::nullopt;
    Levels levels = best_levels(status.time, rule);
    if (power_iteration_) chosen_excess_ = std::max(chosen_excess_, excess_);
    const double saving = present - levels.cost;
    const double worthwhile = levels_chosen_ == 0 ? kFirstSaving : kLaterSaving;
    if (!(saving > worthwhile * present && saving * elapsed >= layout)) return std::nullopt;
    return levels;
}

}  // namespace hexflux
