#pragma once

#include "hexflux/io/element_field.hpp"
#include "hexflux/stepping/convergence.hpp"
#include "hexflux/stepping/levels.hpp"
#include "hexflux/stepping/stepper.hpp"

namespace hexflux {

/// Takes a system from its first state to its last, in time or towards a steady state. Its
/// construction does not communicate, and every rank must call the rest.
class Integrator {
public:
    /// What a restart goes on from.
    struct Saved {
        const RunState& state;
        const ElementFields& fields;
        bool same_equations = true;  ///< And the same mesh.
        bool same_precision = true;
        bool levels_are_new = false;
        bool is_neighbour = false;  ///< It is the steady flow at other conditions.
        bool orders_are_new = false;
    };

    /// What the run's outputs ask of the steps.
    struct Outputs {
        /// The first time after this one on which a step must land.
        std::function<double(double time)> next_stop = [](double) { return HUGE_VAL; };
        /// Whether an output must see the state at this point of the run.
        std::function<bool(const RunStatus&)> due = [](const RunStatus&) { return false; };
    };

    struct Advance {
        /// In time: one attempt, accepted or rejected, or a batch of accepted ones.
        std::vector<Attempt> attempts = {};
        /// The run cannot go on, and the system holds the last good state.
        bool failed = false;
    };

    /// Where a failed attempt went wrong, or where a steady run is furthest from its end.
    struct Trouble {
        /// On this rank's elements. Unless `unphysical`, the first row has the square of the error
        /// estimate or of the residual, if there is either.
        std::vector<double> values = {};
        bool unphysical = false;
        Attempt attempt = {};
        int stage = 0;  ///< The first that was unphysical, counted from 1.
        int stages = 0;
    };

    /// The budgets of states on the way to a steady one, by which to judge that one's figures.
    struct Approach {
        std::optional<Budget> before_last_step = {};
        std::optional<Budget> at_lower_order = {};  ///< If the run converged at one.
        int lower_order = 0;
    };

    /// What the solves of implicit steps have taken and left, since this job began.
    struct Effort {
        std::int64_t newton_steps = 0;
        std::int64_t iterations = 0;
        double time = 0;  ///< That the steps have covered.
        State leak = {};  ///< What the mesh has gained, beyond its fluxes and sources.
    };

    virtual ~Integrator() = default;

    /// Completes the construction, once all ranks have succeeded.
    virtual void agree_between_ranks() {}
    /// Begins once the system has its state.
    virtual void start(const std::optional<Saved>& saved) = 0;
    virtual const RunStatus& status() const = 0;
    virtual Advance advance(const Outputs& outputs) = 0;
    /// Adds all that start() needs, besides the solution and the status, to go on bit for bit.
    virtual void save(RunState& state, ElementFields& fields) = 0;
    virtual Trouble find_trouble() = 0;

    /// Null unless the run is steady.
    virtual const Convergence* convergence() const { return nullptr; }
    virtual Approach approach() { return {}; }
    virtual std::optional<Effort> effort() const { return std::nullopt; }
    /// Levels of multirate stepping that are worth laying the mesh out anew.
    virtual std::optional<Levels> better_levels(const LevelRule& /*rule*/) { return std::nullopt; }
};

/// Whether the modal filter follows the step that has led to `status`.
bool filter_is_due(const Problem& problem, const RunStatus& status);

/// What the system must provide for these settings.
RegisterNeeds register_needs(const TimeSettings& time, const Problem& problem);

/// The system and its budget's meter must outlive the integrator.
std::unique_ptr<Integrator> make_integrator(System& system, BudgetMeter& budget,
                                            const TimeSettings& settings);

}  // namespace hexflux
