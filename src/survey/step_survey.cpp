#include "hexflux/survey/step_survey.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

// The entropy filter damps an instability of diffusion. In a viscous shock tube, the error hardly
// grows up to this many times the stable step.
constexpr double kFilteredExcess = 3;

// Beyond this fraction of a step, the rounding of the time shows in whatever varies quickly.
constexpr double kCoarsestTime = 0.05;

// This fraction of the elements, the stiffest, counts as unlike its neighbours.
constexpr double kOutliers = 0.01;

// Beyond the doubt of the forecast.
constexpr double kFarSooner = 3;

bool measures_stiffness(const Case& setup) {
    return !setup.time.steady && !captures_shocks(setup.problem);
}

// What a measurement finds of the estimate, away from those. The estimate has margins for dense
// shapes, and allows for every wave being damped as Rusanov's flux does it.
double bulk_fraction(const Case& setup) {
    const Problem& problem = setup.problem;
    if (!measures_stiffness(setup) || problem.riemann == "central" || problem.is_split()) return 1;
    const bool is_dense = !std::ranges::any_of(problem.shapes, &Shape::is_tensor);
    const bool damps_all = problem.riemann == "rusanov" || problem.riemann == "hll";
    return (is_dense ? 0.9 : 1) * (damps_all ? 1 : 0.75);
}

}  // namespace

std::string split_hint(const Case& setup) {
    return setup.split
               ? "--split has made the elements smaller, so a step that suits the mesh as it "
                 "was is 2 to 4 times too long"
               : "";
}

StepSurvey::StepSurvey(const Case& setup, double time)
    : setup_(setup),
      time_(time),
      estimator_(setup.mesh, setup.problem),
      estimates_(setup.mesh.size()),
      added_(estimates_.size()) {}

void StepSurvey::add(int element, std::span<const double> state) {
    const StiffnessEstimator::Estimate estimate = estimator_(element, state, time_);
    std::call_once(added_[element], [&] { estimates_[element] = estimate; });
}

void StepSurvey::add_all(const ElementValues& state) {
    in_parallel(setup_.mesh.size(), [&](size_t begin, size_t end) {
        std::vector<double> values;
        for (auto element = static_cast<int>(begin); element < static_cast<int>(end); ++element) {
            values.resize(state_width(setup_.mesh, setup_.problem, element));
            state(element, values);
            add(element, values);
        }
    });
}

std::vector<double> StepSurvey::stiffness_across_levels() const {
    std::vector<double> stiffness;
    stiffness.reserve(estimates_.size());
    for (const StiffnessEstimator::Estimate& estimate : estimates_)
        stiffness.push_back(estimate.total() + (kDiffusionAcrossLevels - 1) * estimate.viscous);
    return stiffness;
}

Levels StepSurvey::levels(const Communicator& comm, const LevelRule& rule) const {
    Levels levels =
        choose_levels(comm, setup_.mesh, rule, stiffness_across_levels(), stiffest_.value);
    if (levels.sizes.count() > 1) levels.gain = likely_levels(comm, rule).gain;
    return levels;
}

Levels StepSurvey::likely_levels(const Communicator& comm, const LevelRule& rule) const {
    std::vector<double> stiffness = stiffness_across_levels();
    const double kept = likely_fraction(comm);
    const double bulk = bulk_fraction(setup_);
    for (size_t i = 0; i < stiffness.size(); ++i)
        stiffness[i] *= bulk * std::min(1.0, kept * stiffest_.value / estimates_[i].total());
    return choose_levels(comm, setup_.mesh, rule, stiffness, bulk * kept * stiffest_.value);
}

// The estimate is for a mesh of like elements, so one that is far stiffer than those about it turns
// out to be down to half as stiff.
double StepSurvey::likely_fraction(const Communicator& comm) const {
    constexpr int kSteps = 8;
    if (!measures_stiffness(setup_)) return 1;
    std::vector<std::int64_t> counts(kSteps);
    for (const StiffnessEstimator::Estimate& estimate : estimates_) {
        const double below = kSteps * std::log2(stiffest_.value / estimate.total());
        if (below < kSteps) ++counts[static_cast<size_t>(below)];
    }
    counts = comm.sums(counts);
    int step = 0;
    for (double stiffer = 0; step < kSteps; ++step) {
        stiffer += static_cast<double>(counts[step]);
        if (stiffer >= kOutliers * static_cast<double>(setup_.mesh.total)) break;
    }
    return std::exp2(-static_cast<double>(step) / kSteps);
}

double StepSurvey::likely_step(const Communicator& comm) const {
    return stable_step_ / (bulk_fraction(setup_) * likely_fraction(comm));
}

std::optional<Race> StepSurvey::race(const Communicator& comm) const {
    const TimeSettings& time = setup_.time;
    if (time.steady || setup_.adapt || !obstacle_to_newton(setup_.problem).empty())
        return std::nullopt;
    Race race(comm, setup_.mesh, setup_.problem, stiffness_across_levels());
    if (time.implicit && time.is_fixed()) {
        race.likely_step = time.dt;
    } else if (time.implicit && time.dt == 0 && !setup_.problem.stream) {
        race.likely_step = time.longest_step;
    } else if (time.implicit || std::isfinite(race.likely_step)) {
        race.likely_step = std::min(race.likely_step, time.longest_step);
    }
    return race;
}

void StepSurvey::hint_of_formulation(const Communicator& comm) const {
    const std::optional<Race> found = race(comm);
    const double gain = found ? found->implicit_gain().value_or(1) : 1;
    if (found && (setup_.time.implicit ? 1 / gain : gain) > kFarSooner)
        note("hint      sooner would be {}", found->describe());
}

void StepSurvey::conclude(const Communicator& comm) {
    Extreme own;
    double unfiltered = 0;
    for (int element = 0; element < setup_.mesh.size(); ++element) {
        const StiffnessEstimator::Estimate& estimate = estimates_[element];
        if (estimate.total() > own.value) boundary_ = estimate.boundary.value_or(-1);
        own.consider(estimate.total(), setup_.mesh, element);
        unfiltered = std::max(unfiltered, estimate.convective + estimate.sources);
    }
    stiffest_ = own.over(comm);
    const bool is_own = own.label == stiffest_.label && own.value == stiffest_.value;
    boundary_ = static_cast<int>(comm.max(is_own ? boundary_ : -1));
    const double limit = setup_.time.scheme->stability_limit();
    tolerated_step_ = stable_step_ = limit / stiffest_.value;
    if (setup_.problem.stabilisation.entropy_filter)
        tolerated_step_ = std::min(kFilteredExcess * stable_step_, limit / comm.max(unfiltered));
}

void StepSurvey::print() const {
    note("step      stable up to about {:.3g} at the start, set by {}{}", tolerated_step_,
         boundary_ < 0
             ? ""
             : fmt::format("the boundary '{}' beside ", setup_.mesh.boundaries[boundary_]),
         stiffest_.place(setup_.problem.dims));
    if (tolerated_step_ > 1.05 * stable_step_)
        note("          above {:.3g}, the entropy filter has to damp an instability of diffusion",
             stable_step_);
}

void StepSurvey::warn_of_step() const {
    const TimeSettings& time = setup_.time;
    if (time.is_fixed() && !time.implicit && time.dt > tolerated_step_) {
        warn("{}: dt = {} is above the estimated stable step, {:.3g}{}{}", time.dt_place, time.dt,
             tolerated_step_, setup_.split ? "; " : "", split_hint(setup_));
    }
    const bool uses_time = setup_.problem.depends_on_time() ||
                           std::ranges::any_of(setup_.plugins, [](const auto& plugin) {
                               return plugin->traits().depends_on_time;
                           });
    if (!uses_time || setup_.problem.precision != Precision::float32) return;
    const auto latest = static_cast<float>(std::max(std::abs(time_), std::abs(time.end)));
    const double spacing = std::nextafter(latest, HUGE_VALF) - latest;
    const double step = time.is_fixed() ? time.dt : std::min(stable_step_, time.longest_step);
    if (spacing > kCoarsestTime * step) {
        warn(
            "near t = {}, single precision holds times only {:.2g} apart, and the step is {:.2g}, "
            "so "
            "expressions of t will be wrong; start nearer to t = 0, or use precision = double",
            latest, spacing, step);
    }
}

}  // namespace hexflux
