#include "hexflux/stepping/implicit.hpp"

#include "hexflux/core/log.hpp"

namespace hexflux {

namespace {

constexpr const char* kLocalErrorRecord = "hexflux/state/implicit-error";
constexpr const char* kQuietRecord = "hexflux/state/implicit-quiet-from";

// A stage may keep this share of a fixed step's own error, or this of the controller's tolerance.
constexpr double kShareOfError = 0.3;
constexpr double kShareOfTolerance = 0.1;
// Its residual falls to the first fraction at least. It is not held for more than the second once
// Newton's method stalls, nor ever for more than the third.
constexpr double kLeastFall = 0.1;
constexpr double kFallIfStalled = 1e-4;
constexpr double kGreatestFall = 1e-7;

constexpr int kSweeps = 4;
constexpr int kSweepsInSlowFlow = 6;
constexpr double kLeastStageFraction = 0.1;
// A Newton step that leaves this much of the residual has outgrown its preconditioner.
constexpr double kSlowStep = 0.3;
constexpr double kResidualRoundOff = 30 * std::numeric_limits<double>::epsilon();
// A step that fails at this fraction of an explicit one has met a vacuum, or the like.
constexpr double kHopelessStep = 1e-3;

// The first step changes the flow by this many tolerances.
constexpr double kFirstChange = 10;

// An impulsive start's sound is 1/M times the dynamic pressure, and would take hundreds of steps to
// follow. So the first few are the longest whatever their error, and damp it; but not in a run so
// short that the start is what it is for.
constexpr int kQuietingSteps = 4;
constexpr double kMostQuietedShare = 0.1;
constexpr double kQuietingError = 0.01;

}  // namespace

ImplicitIntegrator::ImplicitIntegrator(System& system, BudgetMeter& budget,
                                       const TimeSettings& settings)
    : system_(system),
      budget_(budget),
      settings_(settings),
      own_(settings.implicit.value()),
      stepper_(settings),
      equations_(system, settings.start),
      gmres_(system.blocks(), own_.most_linear_iterations),
      meter_(system, settings.control ? settings.control->norm : ErrorNorm{}, own_.tolerance),
      stiffness_(system),
      before_(system.blocks(), "state before the step"),
      base_(system.blocks(), "a stage's known part"),
      change_(system.blocks(), "Newton's change"),
      unsolved_(system.blocks(), "what the solves leave") {
    for (int stage = 0; stage < own_.scheme->stages(); ++stage)
        rates_.emplace_back(system.blocks(), "stages' rates");
}

void ImplicitIntegrator::start(const std::optional<Saved>& saved) {
    const RunState* state = saved ? &saved->state : nullptr;
    const bool same_equations = saved && saved->same_equations;
    if (saved) stepper_.restore(*state);
    if (const auto* record = same_equations ? state->find(kLocalErrorRecord, 1) : nullptr)
        local_error_ = (*record)[0];
    system_.restore(status().time, state, same_equations);
    hopeless_step_ = kHopelessStep / stiffness_.greatest(status().time);
    if (const auto* record = same_equations ? state->find(kQuietRecord, 1) : nullptr)
        quiet_from_ = (*record)[0];
    const double quieting = kQuietingSteps * settings_.longest_step;
    if (status().dt == 0 && own_.starts_impulsively && !saved &&
        quieting <= kMostQuietedShare * (settings_.end - settings_.start)) {
        stepper_.propose(settings_.longest_step);
        quiet_from_ = status().time + quieting - status().dt / 2;
        note(
            "start     until t = {:.3g}, long steps damp this impulsive start's sound, and do not "
            "follow the flow closely",
            status().time + quieting);
    } else if (status().dt == 0) {
        begin_step(status().time);
        stepper_.propose(kFirstChange / meter_.size_of(rates_[0]));
    }
    if (!saved) system_.renew(status(), [this] { return status().dt; });
}

void ImplicitIntegrator::save(RunState& state, ElementFields& /*fields*/) {
    stepper_.save(state);
    state.records[kLocalErrorRecord] = {local_error_};
    if (status().time < quiet_from_) state.records[kQuietRecord] = {quiet_from_};
    system_.save(state);
}

void ImplicitIntegrator::begin_step(double time) {
    const std::vector<double> scales = equations_.find_scales();
    equations_.use_scales(scales);
    meter_.follow(scales);
    before_.assign(system_.state());
    system_.rate(time, system_.state(), system_.scratch());
    rates_[0].assign(system_.scratch());
    needs_matrix_ = true;
}

void ImplicitIntegrator::add_rates(const ImplicitScheme::Weights& weights, double dt,
                                   Vector& sum) const {
    for (size_t stage = 0; stage < weights.size(); ++stage) {
        if (weights[stage] != 0) sum.axpy(dt * weights[stage], rates_[stage]);
    }
}

void ImplicitIntegrator::move_to(const ImplicitScheme::Weights& weights, double dt) {
    Vector& state = system_.edit_state();
    state.assign(before_);
    add_rates(weights, dt, state);
    equations_.evaluate();
}

// Stiff modes change their sign from stage to stage, so a polynomial may do worse than none.
void ImplicitIntegrator::guess(int stage, double dt) {
    equations_.evaluate();
    if (stage == 1) return;
    const double unmoved = equations_.residual_size();
    move_to(own_.scheme->guess_at(stage), dt);
    if (!(equations_.residual_size() <= unmoved)) move_to(own_.scheme->rows[stage - 1], dt);
}

bool ImplicitIntegrator::solve_stage(double allowed) {
    const double first = equations_.residual_size();
    const double enough =
        std::max(round_off_, own_.nonlinear_tolerance.value_or(kGreatestFall) * first);
    const double passable = own_.nonlinear_tolerance ? 0 : kFallIfStalled * first;
    for (int iteration = 0; !(equations_.residual_size() <= enough); ++iteration) {
        const double before = equations_.residual_size();
        if (!std::isfinite(before)) return false;
        if (iteration == own_.most_newton_steps) return before <= passable;
        const bool is_fresh = std::exchange(needs_matrix_, false);
        if (is_fresh) equations_.linearise(HUGE_VAL);
        const NewtonSearch search{
            system_.problem().sound_fraction < 1 ? kSweepsInSlowFlow : kSweeps,
            std::max(own_.linear_tolerance, 0.5 * enough / before), kLeastStageFraction};
        const auto [solved, safe, fraction] = search(equations_, gmres_, change_);
        ++effort_.newton_steps;
        effort_.iterations += solved.iterations;
        if (fraction == 0) {
            needs_matrix_ = true;
            equations_.evaluate();
            if (is_fresh) return before <= passable;
            continue;
        }
        equations_.accept();
        const double left = equations_.residual_size() / before;
        needs_matrix_ = left > kSlowStep;
        // What is left of the error, if later changes would shrink as the residual has.
        if (!own_.nonlinear_tolerance && equations_.residual_size() <= kLeastFall * first &&
            meter_.size_of_scaled(change_) * fraction * left / (1 - left) <= allowed)
            break;
    }
    return true;
}

StepOutcome ImplicitIntegrator::take_stages(const Attempt& attempt) {
    const ImplicitScheme& scheme = *own_.scheme;
    const double dt = attempt.dt;
    const double power = std::pow(dt, scheme.order + 1);
    const double allowed =
        settings_.control ? kShareOfTolerance : kShareOfError * local_error_ * power;
    system_.prepare({.time = attempt.start, .dt = dt, .first = true, .is_implicit = true});
    begin_step(attempt.start);
    unsolved_.clear();
    for (int stage = 1; stage < scheme.stages(); ++stage) {
        const ImplicitScheme::Weights& row = scheme.rows[stage];
        base_.assign(before_);
        add_rates({row.begin(), row.end() - 1}, dt, base_);
        equations_.pose_stage(attempt.start + dt * scheme.time_of(stage), base_,
                              dt * scheme.diagonal());
        if (stage == 1) round_off_ = kResidualRoundOff * equations_.natural_size();
        guess(stage, dt);
        if (!solve_stage(allowed)) return {.physical = false};
        unsolved_.axpy(scheme.rows.back()[stage], system_.scratch());
        // Evaluating du/dt would multiply what the solve has left by the stiffness.
        rates_[stage].clear();
        rates_[stage].add_difference(1 / (dt * scheme.diagonal()), system_.state(), base_);
    }
    change_.clear();
    add_rates(scheme.error_weights(), dt, change_);
    const double error = meter_.size_of(change_);
    if (settings_.control) return {std::isfinite(error), error};
    change_.clear();
    change_.add_difference(1, system_.state(), before_);
    const double moved = meter_.size_of(change_);
    // The estimate is of one order less, and each order gains the same factor.
    const double gain = error < moved ? std::pow(error / moved, 1.0 / (scheme.order - 1)) : 1;
    attempt_error_ = error * gain / power;
    return {std::isfinite(error), error};
}

Integrator::Advance ImplicitIntegrator::advance(const Outputs& outputs) {
    const bool is_quieting = status().time < quiet_from_;
    system_.restore_traces();
    if (settings_.control)
        stepper_.propose(std::min(status().dt, system_.boundaries().longest_step()));
    Attempt& attempt = last_attempt_ = stepper_.plan(outputs.next_stop(status().time));
    const std::int64_t evaluations = equations_.evaluations();
    StepOutcome outcome = take_stages(attempt);
    const double estimate = outcome.error;
    if (is_quieting && outcome.physical) outcome.error = kQuietingError;
    stepper_.count_right_hand_sides(1 + equations_.evaluations() - evaluations);
    const bool can_go_on =
        stepper_.judge(attempt, outcome) && (attempt.accepted || attempt.dt > hopeless_step_);
    if (is_quieting && outcome.physical) attempt.error = estimate;
    if (!can_go_on)
        failed_residuals_ =
            outcome.physical ? meter_.squares().read() : equations_.squared_residuals();
    if (!can_go_on || !attempt.accepted) {
        system_.edit_state().assign(before_);
        system_.reject(status().time);
        return {{attempt}, !can_go_on};
    }
    local_error_ = attempt_error_;
    const State unsolved = budget_.gain_from(unsolved_);
    effort_.time += attempt.dt;
    for (size_t v = 0; v < unsolved.size(); ++v) effort_.leak[v] -= attempt.dt * unsolved[v];
    system_.restore_traces();
    system_.accept_in_place(status().time, filter_is_due(system_.problem(), status()));
    system_.renew(status(), [this] { return std::min(status().dt, settings_.longest_step); });
    return {{attempt}};
}

Integrator::Trouble ImplicitIntegrator::find_trouble() {
    return {.values = failed_residuals_, .attempt = last_attempt_};
}

}  // namespace hexflux
