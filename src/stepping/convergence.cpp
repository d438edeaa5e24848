#include "hexflux/stepping/convergence.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

constexpr const char* kResidualRecord = "hexflux/state/steady-residual";
constexpr const char* kProgressRecord = "hexflux/state/steady-progress";
constexpr const char* kForcesRecord = "hexflux/state/steady-forces";
constexpr const char* kCloseForcesRecord = "hexflux/state/steady-close-forces";
constexpr const char* kCloseStepRecord = "hexflux/state/steady-close-step";
constexpr const char* kMethodRecord = "hexflux/state/steady-by-newton";
constexpr const char* kToleranceRecord = "hexflux/state/steady-force-tolerance";

// A residual that stops falling below these is made of round-off.
constexpr double kSingleRoundOff = 1e-7;
constexpr double kDoubleRoundOff = 1e-13;

// The fraction of the tolerance to which a run polishes.
constexpr double kPolish = 0.01;

// Forces also stand still until the first wave reaches the wall, so the residual must have fallen.
constexpr double kSettledResidual = 1e-2;

// The still air in a cove may hold Newton's residual just above the tolerance, long after the
// forces have stopped moving.
constexpr double kNearTolerance = 100;
constexpr std::int64_t kPatienceNearTolerance = 30;
// A long run waits longer, to show up a slow drift. Within this share of the tolerance, the same
// share of the wait shows up the same drift. Explicit steps are left out: they ring, and forces
// stand that still at the turn of each swing.
constexpr double kCloseShare = 0.1;
// On the coarse parts of an adapted mesh, the steps may take turns about a kink in the equations.
constexpr double kLingeringResidual = 1e-4;
constexpr int kLingeringSteps = 10;

// The budget must close to this, or to the residual's tolerance if that is looser. The entropy
// filter changes the state at every stage, so with it no one state's fluxes balance as closely.
constexpr double kMostImbalance = 1e-3;
constexpr double kMostFilteredImbalance = 1e-2;
// A poorly resolved outlet misses the mass flow that it holds by less than this.
constexpr double kMostMissedFlow = 5e-3;

// At round-off the forces must stand as still as this, if force-tolerance is 0.
constexpr double kForcesAtRoundOff = 1e-3;

// A drag is often a small part of the force. So each component must settle by itself, unless it is
// below this fraction of its vector.
constexpr double kLeastComponent = 0.1;

// A flow below this fraction of what sound would carry counts as none.
constexpr double kLeastFlow = 1e-11;
// In units of the precision's epsilon, and of the same fraction: the round-off in a budget, and the
// ringing that it keeps up in a wall's pressure and friction.
constexpr double kBudgetError = 2;
constexpr double kPressureError = 32;
constexpr double kFrictionError = 4;

double fraction(std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Balance::Balance(const Budget& budget, const Problem& problem) {
    const double epsilon = epsilon_of(problem.precision);
    for (int v = 0; v < problem.variables() && !problem.boundaries.empty(); ++v) {
        const double gain = std::abs(budget.gain[v]) -
                            std::max(kLeastFlow, kBudgetError * epsilon) * budget.scales[v];
        if (!(gain <= 0)) imbalance = std::max(gain / budget.turnover[v], imbalance);
    }
    Vec force;
    Vec friction;
    double scale = 0;
    for (size_t b = 0; b < problem.boundaries.size(); ++b) {
        if (const std::optional<double> held = problem.boundaries[b].held_mass_flow)
            missed_flow =
                std::max(missed_flow, std::abs(budget.boundaries[b].outflow[0] / *held - 1));
        if (!problem.boundaries[b].type->is_wall()) continue;
        const Budget::Side& wall = budget.boundaries[b];
        for (int axis = 0; axis < 3; ++axis) {
            forces.push_back(axis < problem.dims ? wall.outflow[1 + axis] : 0);
            force[axis] = std::hypot(force[axis], wall.gauge_force[axis]);
            friction[axis] = std::hypot(friction[axis], wall.friction[axis]);
        }
        forces.insert(forces.end(), wall.friction.begin(), wall.friction.end());
        scale += wall.force_scale;
        total_force.resize(problem.dims);
        for (int axis = 0; axis < problem.dims; ++axis) total_force[axis] += wall.gauge_force[axis];
    }
    for (int axis = 0; axis < 3; ++axis) {
        sizes[axis] = std::max(force[axis], kLeastComponent * norm(force));
        sizes[3 + axis] = std::max(friction[axis], kLeastComponent * norm(friction));
        errors[axis] = std::max(kLeastFlow, kPressureError * epsilon) * scale;
        errors[3 + axis] = std::max(kLeastFlow, kFrictionError * epsilon) * scale;
    }
}

Convergence::Convergence(const SteadySettings& settings, const Problem& problem)
    : settings_(settings),
      patience_(settings.by_newton ? Patience{3, 100, 150} : Patience{2000, 2000, 20000}),
      round_off_(problem.precision == Precision::float32 ? kSingleRoundOff : kDoubleRoundOff),
      most_imbalance_(std::max(settings.tolerance, problem.stabilisation.entropy_filter
                                                       ? kMostFilteredImbalance
                                                       : kMostImbalance)),
      has_forces_(settings.force_tolerance > 0 &&
                  std::ranges::any_of(problem.boundaries, &BoundaryType::is_wall,
                                      &BoundaryCondition::type)),
      captures_shocks_(captures_shocks(problem)) {}

std::optional<std::int64_t> Convergence::settling_patience() const {
    if (!has_forces_) return {};
    const double near =
        std::max(kNearTolerance * settings_.tolerance, settings_.adapts ? kLingeringResidual : 0);
    if (settings_.by_newton && residual() <= std::min(kSettledResidual, near))
        return kPatienceNearTolerance;
    if (captures_shocks_ && residual() <= kSettledResidual) return patience_.settling;
    return {};
}

std::optional<double> Convergence::tolerance_to_settle() const {
    if (!settings_.by_newton || !has_forces_ || residual() > kSettledResidual ||
        settling_patience())
        return {};
    return std::pow(10, std::ceil(std::log10(residual() / kNearTolerance)));
}

bool Convergence::restore(const RunState& saved, bool same_equations) {
    const auto* residual = saved.find(kResidualRecord, 3);
    // Each method has its own measure of the residual.
    if (residual == nullptr || saved.records.contains(kMethodRecord) != settings_.by_newton)
        return false;
    reference_ = (*residual)[0];
    const auto* progress = saved.find(kProgressRecord, 4);
    if (progress == nullptr || !same_equations) return false;
    residual_ = (*residual)[1];
    steps_ = std::llround((*progress)[0]);
    halved_residual_ = (*progress)[1];
    halved_step_ = std::llround((*progress)[2]);
    stand_.step = std::llround((*progress)[3]);
    if (saved.records.contains(kForcesRecord)) stand_.forces = saved.records.at(kForcesRecord);
    close_stand_.step = steps_;
    if (const auto* step = saved.find(kCloseStepRecord, 1);
        step != nullptr && saved.records.contains(kCloseForcesRecord))
        close_stand_ = {saved.records.at(kCloseForcesRecord), std::llround((*step)[0])};
    return true;
}

void Convergence::save(RunState& state) const {
    state.records[kResidualRecord] = {reference_, residual_, static_cast<double>(verdict())};
    state.records[kToleranceRecord] = {settings_.force_tolerance};
    if (settings_.by_newton) state.records[kMethodRecord] = {1};
    if (verdict() != Verdict::running) return;
    state.records[kProgressRecord] = {static_cast<double>(steps_), halved_residual_,
                                      static_cast<double>(halved_step_),
                                      static_cast<double>(stand_.step)};
    if (!stand_.forces.empty()) state.records[kForcesRecord] = stand_.forces;
    if (close_stand_.forces.empty()) return;
    state.records[kCloseForcesRecord] = close_stand_.forces;
    state.records[kCloseStepRecord] = {static_cast<double>(close_stand_.step)};
}

bool Convergence::was_reached(const RunState& saved) const {
    const auto* record = saved.find(kResidualRecord, 3);
    // A snapshot that lacks this was judged without its budget.
    const auto* force_tolerance = saved.find(kToleranceRecord, 1);
    if (record == nullptr || force_tolerance == nullptr) return false;
    const auto ended = static_cast<Verdict>(std::lround((*record)[2]));
    if (ended == Verdict::forces_settled) return (*force_tolerance)[0] <= settings_.force_tolerance;
    return ended == Verdict::converged ? (*record)[1] <= settings_.tolerance * (*record)[0]
                                       : is_steady(ended);
}

void Convergence::begin(double residual) {
    residual_ = halved_residual_ = residual;
    reference_ = std::max(reference_, residual);
}

void Convergence::follow_forces(const Balance& balance, double tolerance, Stand& stand) const {
    const std::vector<double>& forces = balance.forces;
    std::array<double, 6> moved{};
    for (size_t i = 0; i < std::min(forces.size(), stand.forces.size()); ++i)
        moved[i % moved.size()] = std::hypot(moved[i % moved.size()], forces[i] - stand.forces[i]);
    bool still = imbalance_ && forces.size() == stand.forces.size();
    for (size_t i = 0; i < moved.size(); ++i)
        still = still && moved[i] <= tolerance * balance.sizes[i] + balance.errors[i];
    if (!still) stand = {forces, steps_};
}

void Convergence::add(int steps, double residual, const std::function<Balance()>& measure,
                      bool may_end) {
    steps_ += steps;
    residual_ = residual;
    if (residual < halved_residual_ / 2) {
        halved_residual_ = residual;
        halved_step_ = steps_;
    }
    const bool is_near = meets_tolerance() || is_at_round_off() || settling_patience();
    const Balance balance = is_near || settings_.by_newton ? measure() : Balance{};
    if (settings_.by_newton) total_force_ = balance.total_force;
    imbalance_ = is_near && may_end ? std::optional(balance.imbalance) : std::nullopt;
    missed_flow_ = balance.missed_flow;
    const double tolerance =
        settings_.force_tolerance > 0 ? settings_.force_tolerance : kForcesAtRoundOff;
    follow_forces(balance, tolerance, stand_);
    if (settings_.by_newton) follow_forces(balance, kCloseShare * tolerance, close_stand_);
}

void Convergence::restart_waits() {
    halved_residual_ = residual_;
    halved_step_ = stand_.step = close_stand_.step = steps_;
}

bool Convergence::budget_closes() const {
    return imbalance_ && *imbalance_ <= most_imbalance_;
}

std::optional<double> Convergence::open_budget() const {
    return budget_closes() ? std::nullopt : imbalance_;
}

bool Convergence::is_polishing() const {
    return settings_.polishes && residual_ > kPolish * settings_.tolerance * reference_ &&
           steps_ - halved_step_ < patience_.at_round_off && steps_ < settings_.max_steps;
}

double Convergence::wait_at_round_off() const {
    if (!is_at_round_off()) return 0;
    const std::int64_t last_change = std::max(halved_step_, stand_.step);
    return fraction(steps_ - last_change,
                    std::max(patience_.at_round_off, settings_.by_newton ? 0 : halved_step_));
}

double Convergence::wait_with_settled_forces() const {
    const std::optional<std::int64_t> patience = settling_patience();
    if (!patience) return 0;
    const auto wait = [&](const Stand& stand, double share) {
        const auto drift = static_cast<std::int64_t>(share * static_cast<double>(stand.step) / 2);
        return fraction(steps_ - stand.step, std::max(*patience, drift));
    };
    return std::max(wait(stand_, 1), settings_.by_newton ? wait(close_stand_, kCloseShare) : 0);
}

double Convergence::wait_in_stall() const {
    return fraction(steps_ - halved_step_, std::max(patience_.stalling, 2 * halved_step_));
}

bool Convergence::wants_plain_steps() const {
    return std::max({wait_at_round_off(), wait_with_settled_forces(), wait_in_stall()}) >= 0.5;
}

bool Convergence::lingers() const {
    return settings_.by_newton && residual() <= kLingeringResidual &&
           steps_ - halved_step_ >= kLingeringSteps;
}

std::optional<Verdict> Convergence::steady_verdict() const {
    if (!budget_closes()) return {};
    if (meets_tolerance() && !is_polishing()) return Verdict::converged;
    if (wait_at_round_off() >= 1) return Verdict::at_round_off;
    if (wait_with_settled_forces() >= 1) return Verdict::forces_settled;
    return {};
}

Verdict Convergence::verdict() const {
    if (steps_ == 0) return Verdict::running;
    if (const std::optional<Verdict> steady = steady_verdict())
        return missed_flow_ > kMostMissedFlow ? Verdict::choked : *steady;
    if (wait_in_stall() >= 1) return Verdict::stalled;
    return steps_ >= settings_.max_steps ? Verdict::out_of_steps : Verdict::running;
}

}  // namespace hexflux
