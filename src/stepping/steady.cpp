#include "hexflux/stepping/steady.hpp"

#include <cmath>
#include <utility>

#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

constexpr int kAndersonHistory = 20;
constexpr const char* kCycleRecord = "hexflux/state/steady-cycle";

// The first cycles are short, since the flow changes fast and each cycle keeps its steps.
constexpr int kShortestCycle = 5;
constexpr int kLongestCycle = 50;
constexpr int kCyclesBeforeDoubling = 8;

// The steps of shear and entropy grow to this many times those of sound, over the first steps.
constexpr double kGreatestGain = 32;
constexpr double kStepsForUnitGain = 20;

// Shorter steps do not mend a flow that the mesh cannot hold, so they are tried only so far.
constexpr double kLeastSteadyFraction = 1.0 / 16;
constexpr double kCycleRecovery = 1.02;
constexpr double kRetreat = 0.75;

// The state is noisy if du/dt is this many times its mean over a cycle, and well above round-off.
constexpr double kNoisyRate = 8;
constexpr double kAboveRoundOff = 1000;
constexpr double kLeastForNoise = 0.5;

constexpr double kOrdinaryGrowth = 2;

// Other fluxes damp shear and entropy as they do sound, and a shock mixes all three.
bool separates_waves(const Problem& problem) {
    return contains({"roe", "roem", "hllc", "exact"}, problem.riemann) && !captures_shocks(problem);
}

// The entropy filter switches on and off, which leaves Anderson's method nothing to extrapolate.
int history_of(const TimeSettings& settings, const Problem& problem) {
    return problem.stabilisation.entropy_filter
               ? 1
               : settings.steady->history.value_or(kAndersonHistory);
}

}  // namespace

SteadyIntegrator::SteadyIntegrator(System& system, BudgetMeter& budget,
                                   const TimeSettings& settings)
    : system_(system),
      budget_(budget),
      settings_(settings),
      status_{.time = settings.start, .steady = true},
      convergence_(*settings.steady, system.problem()),
      stiffness_(system),
      kernels_(system),
      anderson_(system, kernels_, history_of(settings, system.problem())),
      before_cycle_(system.blocks(), "last good state"),
      stable_factor_(*settings.cfl * settings.scheme->stability_limit()) {}

void SteadyIntegrator::start(const std::optional<Saved>& saved) {
    if (saved) status_.take_counts(saved->state);
    if (saved &&
        convergence_.restore(saved->state, saved->same_equations && saved->same_precision)) {
        if (const auto* record = saved->state.find(kCycleRecord, 5)) {
            step_fraction_ = (*record)[0];
            greatest_step_fraction_ = (*record)[1];
            last_length_ = static_cast<int>((*record)[2]);
            first_totals_ = {(*record)[3], (*record)[4]};
        }
        anderson_.restore(saved->state, saved->fields);
    } else {
        first_totals_ = mass_and_energy();
        choose_steps();
        convergence_.begin(kernels_.residual(settings_.start));
    }
    status_.finished = convergence_.verdict() != Verdict::running;
}

void SteadyIntegrator::save(RunState& state, ElementFields& fields) {
    convergence_.save(state);
    if (convergence_.verdict() != Verdict::running) return;
    state.records[kCycleRecord] = {step_fraction_, greatest_step_fraction_,
                                   static_cast<double>(last_length_), first_totals_[0],
                                   first_totals_[1]};
    anderson_.save(state, fields);
}

void SteadyIntegrator::choose_steps() {
    const double greatest = stiffness_.of_levels(settings_.start, {kDiffusionAcrossLevels}).front();
    const Problem& problem = system_.problem();
    if (is_closed(problem)) return kernels_.choose_steps(greatest, 1);
    const double gain = 1 + static_cast<double>(convergence_.steps()) / kStepsForUnitGain;
    kernels_.choose_steps(0, separates_waves(problem) ? std::min(gain, kGreatestGain) : 1);
}

bool SteadyIntegrator::take_steps(int count) {
    std::vector<Stage> stages = settings_.scheme->stages;
    for (Stage& stage : stages) {
        stage.time = settings_.start;
        stage.dt = step_factor();
        stage.is_local = true;
    }
    choose_steps();
    for (int step = 0; step < count; ++step) {
        for (const Stage& stage : stages) system_.stage(stage);
        system_.accept(settings_.start);
    }

    const bool physical = system_.stayed_physical();
    (physical ? status_.accepted : status_.rejected) += count;
    status_.right_hand_sides += count * std::ssize(stages);
    status_.stride = count;
    return physical;
}

int SteadyIntegrator::cycle_length() const {
    int length = kShortestCycle;
    while (length < kLongestCycle && kCyclesBeforeDoubling * length <= convergence_.steps())
        length *= 2;
    const std::int64_t left = settings_.steady->max_steps - convergence_.steps();
    return static_cast<int>(std::min<std::int64_t>({length, kLongestCycle, left}));
}

bool SteadyIntegrator::take_cycle(int length) {
    system_.mark(before_cycle_);
    for (;;) {
        const bool extrapolated = anderson_.extrapolate();
        if (take_steps(length)) return true;
        system_.rewind(before_cycle_, settings_.start);
        anderson_.forget();
        if (extrapolated) continue;
        // Steps that fail once the start is over would fail again.
        if (length == kLongestCycle) greatest_step_fraction_ = kRetreat * step_fraction_;
        step_fraction_ /= 2;
        if (step_fraction_ < kLeastSteadyFraction) return false;
    }
}

Integrator::Advance SteadyIntegrator::advance(const Outputs& /*outputs*/) {
    const int length = cycle_length();
    if (length != std::exchange(last_length_, length) || convergence_.wants_plain_steps())
        anderson_.forget();
    if (!take_cycle(length)) return {.failed = true};
    anderson_.record();
    const double residual = judge_cycle(length) * runaway_penalty();
    convergence_.add(length, residual, [this] {
        return Balance(budget_.measure(settings_.start), system_.problem());
    });
    step_fraction_ = std::min(greatest_step_fraction_, kCycleRecovery * step_fraction_);
    status_.finished = convergence_.verdict() != Verdict::running;
    return {};
}

// The entropy filter balances du/dt where it acts, and in single precision round-off swamps du/dt.
// The change over a cycle suffers from neither, though it can be lost in the state's last bit.
double SteadyIntegrator::judge_cycle(int length) {
    const Problem& problem = system_.problem();
    const double epsilon = epsilon_of(problem.precision);
    const double change = std::max(anderson_.change(), epsilon) / (length * step_factor());
    if (problem.stabilisation.entropy_filter) return change;
    const double rate = kernels_.residual(settings_.start);
    // Steps that are a little too long need not blow up, but leave noise that flips with each one.
    if (rate > kNoisyRate * change && rate > kAboveRoundOff * epsilon &&
        step_fraction_ > kLeastForNoise) {
        greatest_step_fraction_ = kRetreat * step_fraction_;
        anderson_.forget();
    }
    return problem.precision == Precision::float64 ? rate : change;
}

// The residual is relative to the state, so it would also fall if the state grew without bound, as
// in a heated box. This factor more than undoes that.
double SteadyIntegrator::runaway_penalty() {
    const std::array<double, 2> now = mass_and_energy();
    const double growth = std::max(now[0] / first_totals_[0], now[1] / first_totals_[1]);
    return std::pow(std::max(1.0, growth / kOrdinaryGrowth), 2);
}

std::array<double, 2> SteadyIntegrator::mass_and_energy() {
    Blocks& blocks = system_.blocks();
    return {blocks.sum(system_.state().row(0)),
            blocks.sum(system_.state().row(blocks.problem.equations().energy()))};
}

Integrator::Trouble SteadyIntegrator::find_trouble() {
    choose_steps();
    kernels_.residual(settings_.start);
    return {system_.scratch().read()};
}

}  // namespace hexflux
