#pragma once

#include "hexflux/core/run_state.hpp"
#include "hexflux/stepping/settings.hpp"

namespace hexflux {

enum class Verdict { running, converged, at_round_off, forces_settled, stalled, out_of_steps };

constexpr bool is_steady(Verdict verdict) {
    return verdict == Verdict::converged || verdict == Verdict::at_round_off ||
           verdict == Verdict::forces_settled;
}

/// Decides from the residuals and the forces when a steady run is over.
class Convergence {
public:
    Convergence(const SteadySettings& settings, Precision precision);

    /// Takes up a snapshot's reference residual, if it has one. Returns whether the snapshot is a
    /// checkpoint of the same equations, in which case it takes up the rest too.
    bool restore(const RunState& saved, bool same_equations);
    void save(RunState& state) const;

    /// The first state's residual.
    void begin(double residual);
    /// After a cycle of this many steps. `forces` has the components of those on the walls, or
    /// none.
    void add(int steps, double residual, const std::vector<double>& forces);

    Verdict verdict() const;
    /// An extrapolation can come to rest where the flow would not, so the latter half of any wait
    /// for a verdict goes without it.
    bool wants_plain_steps() const;
    /// Whether a run that ended in this state has nothing left to do, under these settings.
    bool was_reached(const RunState& saved) const;

    /// As a share of the reference.
    double residual() const { return reference_ > 0 ? residual_ / reference_ : 0; }
    std::int64_t steps() const { return steps_; }

private:
    // How much has passed of the wait for each verdict, as a share.
    double wait_at_round_off() const;
    double wait_with_settled_forces() const;
    double wait_in_stall() const;
    void follow_forces(const std::vector<double>& forces);

    SteadySettings settings_;
    double round_off_;
    std::int64_t steps_ = 0;
    double reference_ = 0;
    double residual_ = 0;
    double mark_ = 0;  // The residual when it last halved.
    std::int64_t mark_step_ = 0;
    std::vector<double> forces_;  // When they last moved by more than their tolerance.
    std::int64_t forces_step_ = 0;
};

}  // namespace hexflux
