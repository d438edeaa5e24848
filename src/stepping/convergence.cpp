#include "hexflux/stepping/convergence.hpp"

#include <algorithm>
#include <cmath>

namespace hexflux {

namespace {

constexpr const char* kResidualRecord = "hexflux/state/steady-residual";
constexpr const char* kProgressRecord = "hexflux/state/steady-progress";
constexpr const char* kForcesRecord = "hexflux/state/steady-forces";

// A residual that stops falling below these is made of round-off.
constexpr double kSingleRoundOff = 1e-7;
constexpr double kDoubleRoundOff = 1e-13;

// The least steps without a change, after which the residual is at round-off, the forces have
// settled, and the run has stalled. A run that has been slow is given more.
constexpr std::int64_t kRoundOffSteps = 2000;
constexpr std::int64_t kSettlingSteps = 2000;
constexpr std::int64_t kStallingSteps = 20000;

// Forces also stand still until the first wave reaches the wall, so the residual must have fallen.
constexpr double kSettledResidual = 1e-2;

double share(std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace

Convergence::Convergence(const SteadySettings& settings, Precision precision)
    : settings_(settings),
      round_off_(precision == Precision::float32 ? kSingleRoundOff : kDoubleRoundOff) {}

bool Convergence::restore(const RunState& saved, bool same_equations) {
    const auto* residual = saved.find(kResidualRecord, 3);
    if (residual == nullptr) return false;
    reference_ = (*residual)[0];
    const auto* progress = saved.find(kProgressRecord, 4);
    if (progress == nullptr || !same_equations) return false;
    residual_ = (*residual)[1];
    steps_ = std::llround((*progress)[0]);
    mark_ = (*progress)[1];
    mark_step_ = std::llround((*progress)[2]);
    forces_step_ = std::llround((*progress)[3]);
    if (saved.records.contains(kForcesRecord)) forces_ = saved.records.at(kForcesRecord);
    return true;
}

void Convergence::save(RunState& state) const {
    state.records[kResidualRecord] = {reference_, residual_, static_cast<double>(verdict())};
    if (verdict() != Verdict::running) return;
    state.records[kProgressRecord] = {static_cast<double>(steps_), mark_,
                                      static_cast<double>(mark_step_),
                                      static_cast<double>(forces_step_)};
    if (!forces_.empty()) state.records[kForcesRecord] = forces_;
}

bool Convergence::was_reached(const RunState& saved) const {
    const auto* record = saved.find(kResidualRecord, 3);
    if (record == nullptr) return false;
    const auto ended = static_cast<Verdict>(std::lround((*record)[2]));
    return ended == Verdict::converged ? (*record)[1] <= settings_.tolerance * (*record)[0]
                                       : is_steady(ended);
}

void Convergence::begin(double residual) {
    residual_ = mark_ = residual;
    reference_ = std::max(reference_, residual);
}

void Convergence::follow_forces(const std::vector<double>& forces) {
    double size = 0;
    double moved = 0;
    for (size_t i = 0; i < std::min(forces.size(), forces_.size()); ++i) {
        size = std::hypot(size, forces[i]);
        moved = std::hypot(moved, forces[i] - forces_[i]);
    }
    if (moved < settings_.force_tolerance * size) return;
    forces_ = forces;
    forces_step_ = steps_;
}

void Convergence::add(int steps, double residual, const std::vector<double>& forces) {
    steps_ += steps;
    residual_ = residual;
    if (residual < mark_ / 2) {
        mark_ = residual;
        mark_step_ = steps_;
    }
    follow_forces(forces);
}

double Convergence::wait_at_round_off() const {
    if (!(residual_ <= round_off_)) return 0;
    return share(steps_ - mark_step_, std::max(kRoundOffSteps, mark_step_));
}

double Convergence::wait_with_settled_forces() const {
    if (!(residual() <= kSettledResidual)) return 0;
    return share(steps_ - forces_step_, std::max(kSettlingSteps, forces_step_ / 2));
}

double Convergence::wait_in_stall() const {
    return share(steps_ - mark_step_, std::max(kStallingSteps, 2 * mark_step_));
}

bool Convergence::wants_plain_steps() const {
    return std::max({wait_at_round_off(), wait_with_settled_forces(), wait_in_stall()}) >= 0.5;
}

Verdict Convergence::verdict() const {
    if (steps_ == 0) return Verdict::running;
    if (residual_ <= settings_.tolerance * reference_) return Verdict::converged;
    if (wait_at_round_off() >= 1) return Verdict::at_round_off;
    if (wait_with_settled_forces() >= 1) return Verdict::forces_settled;
    if (wait_in_stall() >= 1) return Verdict::stalled;
    return steps_ >= settings_.max_steps ? Verdict::out_of_steps : Verdict::running;
}

}  // namespace hexflux
