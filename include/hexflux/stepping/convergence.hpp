#pragma once

#include <functional>

#include "hexflux/core/run_state.hpp"
#include "hexflux/stepping/settings.hpp"
#include "hexflux/system/budget.hpp"

namespace hexflux {

/// Snapshots store these by number.
enum class Verdict {
    running,
    converged,
    at_round_off,
    forces_settled,
    stalled,
    out_of_steps,
    choked
};

constexpr bool is_steady(Verdict verdict) {
    return verdict == Verdict::converged || verdict == Verdict::at_round_off ||
           verdict == Verdict::forces_settled;
}

/// What a state's budget says of how steady it is.
struct Balance {
    Balance() = default;
    Balance(const Budget& budget, const Problem& problem);

    /// The most that the domain still gains of any variable, over what crosses its boundaries.
    double imbalance = 0;
    /// The greatest fraction by which an outlet misses the mass flow that it should hold.
    double missed_flow = 0;
    /// For each wall, the three components of its force and then of its friction.
    std::vector<double> forces;
    /// For each component, over all the walls: the size by which a change is judged, which leaves
    /// out the ambient pressure, and the change that round-off may make.
    std::array<double, 6> sizes = {};
    std::array<double, 6> errors = {};
    /// Along each axis, on all the walls and without the ambient pressure. Empty if there are none.
    std::vector<double> total_force;
};

/// Decides from the residuals, the budget and the forces when a steady run is over.
class Convergence {
public:
    Convergence(const SteadySettings& settings, const Problem& problem);

    /// Takes up a snapshot's reference residual, if it has one. Returns whether the snapshot is a
    /// checkpoint of the same equations, in which case it takes up the rest too.
    bool restore(const RunState& saved, bool same_equations);
    void save(RunState& state) const;

    /// Records the first state's residual.
    void begin(double residual);
    /// Records a cycle of this many steps. Explicit steps call `measure` only if the run may be
    /// near its end.
    void add(int steps, double residual, const std::function<Balance()>& measure,
             bool may_end = true);

    /// Counts every wait for a verdict from now, as the equations have changed.
    void restart_waits();

    Verdict verdict() const;
    /// An extrapolation can come to rest where the flow would not, so the latter half of any wait
    /// for a verdict goes without it.
    bool wants_plain_steps() const;
    /// Whether Newton's residual is low, and has stopped falling well before a verdict on that.
    bool lingers() const;
    /// The power of ten to which `tolerance` must rise before still forces may end Newton's method
    /// at this residual. Nothing if they already may, or never would.
    std::optional<double> tolerance_to_settle() const;
    /// Whether a run that ended in this state has nothing left to do, under these settings.
    bool was_reached(const RunState& saved) const;

    /// The residual, as a fraction of the first state's.
    double residual() const { return reference_ > 0 ? residual_ / reference_ : 0; }
    /// Whether only round-off was left in the reference state, so that fraction means nothing.
    bool began_steady() const { return reference_ <= round_off_; }
    bool is_at_round_off() const { return residual_ <= round_off_; }
    /// The budget's imbalance, if that has been measured and is too great.
    std::optional<double> open_budget() const;
    /// As in Balance, when that was last measured.
    double missed_flow() const { return missed_flow_; }
    /// As in Balance, after a step of Newton's method.
    const std::vector<double>& total_force() const { return total_force_; }
    double tolerance() const { return settings_.tolerance; }
    std::int64_t steps() const { return steps_; }

private:
    // How much has passed of the wait for each verdict, as a fraction.
    double wait_at_round_off() const;
    double wait_with_settled_forces() const;
    double wait_in_stall() const;
    bool meets_tolerance() const { return residual_ <= settings_.tolerance * reference_; }
    bool is_polishing() const;
    std::optional<Verdict> steady_verdict() const;
    bool budget_closes() const;

    /// The forces when they last moved by more than some tolerance, and that step.
    struct Stand {
        std::vector<double> forces;
        std::int64_t step = 0;
    };
    void follow_forces(const Balance& balance, double tolerance, Stand& stand) const;

    /// The least steps without a change, after which the residual is at round-off, the forces have
    /// settled, and the run has stalled. A run that has been slow is given more.
    struct Patience {
        std::int64_t at_round_off;
        std::int64_t settling;
        std::int64_t stalling;
    };

    /// The steps for which still forces would end the run at this residual, if they may.
    std::optional<std::int64_t> settling_patience() const;

    SteadySettings settings_;
    Patience patience_;
    double round_off_;
    double most_imbalance_;
    bool has_forces_;
    bool captures_shocks_;
    std::int64_t steps_ = 0;
    double reference_ = 0;
    double residual_ = 0;
    std::optional<double> imbalance_;
    double missed_flow_ = 0;
    double halved_residual_ = 0;  // The residual when it last halved.
    std::int64_t halved_step_ = 0;
    Stand stand_;
    Stand close_stand_;  // Within a share of the tolerance.
    std::vector<double> total_force_;
};

}  // namespace hexflux
