#pragma once

#include "hexflux/block/vector.hpp"
#include "hexflux/faces/boundaries.hpp"
#include "hexflux/faces/coupling.hpp"
#include "hexflux/faces/exchange.hpp"
#include "hexflux/faces/incoming_waves.hpp"
#include "hexflux/system/forcing.hpp"
#include "hexflux/system/modelled_walls.hpp"
#include "hexflux/system/stage_kernels.hpp"
#include "hexflux/system/turbulence.hpp"

namespace hexflux {

/// The discretised equations on one rank: its blocks, the faces between them, the boundaries
/// and the sources. It is an operator, rate(), and it takes fused Runge-Kutta stages from the
/// accepted state. Its construction, load() and the vectors' accessors do not communicate, and
/// every rank must call the rest.
class System {
public:
    /// The device and the mesh must outlive the system.
    System(const Communicator& comm, Device& device, const Mesh& mesh, Problem problem,
           const Tuning& tuning, const RegisterNeeds& needs);

    /// Completes the construction, once all ranks have succeeded. Throws an InputError for a
    /// source that reaches no point, or a wall model that samples outside the mesh.
    void agree_between_ranks();

    Blocks& blocks() { return blocks_; }
    const Problem& problem() const { return blocks_.problem; }
    Boundaries& boundaries() { return boundaries_; }
    std::optional<Joints>& joints() { return joints_; }
    StageKernels& kernels() { return kernels_; }
    std::optional<ChannelForcing>& forcing() { return forcing_; }
    std::optional<ModelledWalls>& modelled_walls() { return modelled_walls_; }
    SampledFlow flow();

    /// The accepted state.
    const Vector& state() const { return state_; }
    /// The same, for a caller that is about to change it.
    Vector& edit_state() {
        traces_are_outdated_ = true;
        return state_;
    }
    void load(const ElementValues& state);

    /// Evaluates du/dt at any state `u`, and leaves the accepted state alone. `with_fluxes` is
    /// called while the boundaries' slots hold their fluxes.
    void rate(double time, const Vector& u, Vector& dudt,
              const std::function<void()>& with_fluxes = {});
    /// Brings back the accepted state's traces, if rate() or edit_state() has outdated them.
    void restore_traces();

    /// The last stage of a step is always watched for an unphysical state, and others if asked.
    void stage(const Stage& stage, bool watch = false);
    /// Waits for the stages so far, and says whether every watched state was physical.
    bool stayed_physical();
    /// Judges a step after its last stage. Then accept() or reject() the step.
    StepOutcome outcome();
    /// `time` is the step's end. With `filter`, the modal filter is applied.
    void accept(double time, bool filter = false);
    void reject(double time);
    /// For a step that changes the accepted state itself: these come before it and after it.
    void prepare(const Stage& stage);
    void accept_in_place(double time, bool filter);

    /// What the latest stage has made and, under PI control, a step's squared error in one row.
    const Vector& stage_state() const { return work_; }
    const Vector& step_error() const { return error_; }
    /// For stages that are local; its rows are those of kernels/fr/local_steps.cl.
    Vector& local_steps() { return local_steps_; }

    /// Memory that the stages lend between steps. The scratch lasts until the system's next call,
    /// and may take rate()'s result. The spare lasts until the next stage, in a scheme of several.
    Vector& scratch() { return work_; }
    Vector& spare() { return sum_; }

    // These reach every StepState, which describes them.
    void restore(double time, const RunState* saved, bool same_equations);
    void save(RunState& state);
    bool renewal_is_due(const RunStatus& status) const;
    /// `step` gives the length that the finest level's coming steps are expected to have.
    void renew(const RunStatus& status, const std::function<double()>& step);
    bool can_rewind() const;
    /// `copy` keeps the accepted state for rewind().
    void mark(Vector& copy);
    void rewind(const Vector& copy, double time);

    /// Spent waiting for other ranks.
    double waited_seconds() const {
        return traces_.waited_seconds() + fluxes_.waited_seconds() + waited_;
    }

private:
    void evaluate(StageWork stage, const std::function<void()>& with_fluxes = {});
    void update(const StageWork& stage);
    void settle_levels(double step);

    Blocks blocks_;
    Exchange traces_{blocks_, true};
    Exchange fluxes_{blocks_, false};
    std::optional<Joints> joints_;
    Boundaries boundaries_;
    StageKernels kernels_;
    std::vector<std::unique_ptr<Coupling>> couplings_;
    std::deque<TurbulenceSource> sources_;
    std::optional<IncomingWaves> waves_;
    std::optional<ChannelForcing> forcing_;
    std::optional<ModelledWalls> modelled_walls_;
    std::vector<StepState*> step_states_{&boundaries_};
    Vector state_{blocks_, &Fields::old};
    Vector work_{blocks_, &Fields::work};
    Vector sum_{blocks_, &Fields::sum};
    Vector error_{blocks_, &Fields::error};
    Vector local_steps_{blocks_, &Fields::local_steps};
    bool traces_are_outdated_ = false;
    double waited_ = 0;
};

}  // namespace hexflux
