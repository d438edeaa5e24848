#include "hexflux/system/system.hpp"

#include <cmath>

#include "hexflux/core/stopwatch.hpp"

namespace hexflux {

namespace {

// This part of the interior's `residual` hides the exchange of traces. The rest and `update`, which
// together take as long, hide that of the fluxes.
constexpr double kBeforeTheHalo = 0.75;

bool renews_at(const StepState& part, const RunStatus& status) {
    return part.renewal_interval() > 0 && status.passed_multiple(part.renewal_interval());
}

}  // namespace

System::System(const Communicator& comm, Device& device, const Mesh& mesh, Problem problem,
               const Tuning& tuning, const RegisterNeeds& needs)
    : blocks_(comm, device, mesh, std::move(problem), tuning, needs),
      boundaries_(blocks_),
      kernels_(blocks_, boundaries_,
               Joints::are_needed(mesh) ? &joints_.emplace(blocks_) : nullptr) {
    for (const Interface& interface : blocks_.problem.interfaces)
        couplings_.push_back(interface.has_mortars() ? make_mortared_interface(blocks_, interface)
                                                     : make_mixing_plane(blocks_, interface));
    const Sources& sources = blocks_.problem.sources;
    for (const Turbulence& plane : sources.turbulence) {
        for (Block& block : blocks_) sources_.emplace_back(block, plane);
    }
    if (IncomingWaves::are_needed(blocks_.problem))
        step_states_.push_back(&waves_.emplace(blocks_, boundaries_.kernels()));
    if (sources.forcing) step_states_.push_back(&forcing_.emplace(flow(), *sources.forcing));
}

void System::agree_between_ranks() {
    blocks_.agree_on_buffer_size();
    if (joints_) joints_->agree_between_ranks();
    for (const auto& coupling : couplings_) coupling->agree_between_ranks();
    traces_.connect();
    fluxes_.connect();
    for (const Turbulence& plane : blocks_.problem.sources.turbulence) {
        const bool reaches = std::ranges::any_of(sources_, [&](const TurbulenceSource& source) {
            return &source.plane() == &plane && source.reaches_any_point();
        });
        if (!blocks_.comm.any(reaches))
            throw InputError(
                "{}: no solution point is within turbulence-length-scale of the plane at centre",
                plane.place);
    }
    if (!blocks_.problem.has_wall_model()) return;
    WallSamples samples(blocks_.comm, blocks_.mesh, blocks_.problem);
    blocks_.comm.together(
        [&] { modelled_walls_.emplace(flow(), boundaries_, std::move(samples)); });
    step_states_.push_back(&*modelled_walls_);
}

void System::evaluate(StageWork stage, const std::function<void()>& with_fluxes) {
    if (forcing_) stage.force = forcing_->force();
    const int coarsest = stage.coarsest_active_level();
    traces_.start(coarsest);
    blocks_.sense_shocks(stage);
    for (TurbulenceSource& source : sources_) source.evaluate(stage);
    kernels_.write_boundary_states(stage);
    for (const auto& coupling : couplings_) coupling->take_traces(stage);
    const double split = blocks_.slots().ports.empty() ? 1 : kBeforeTheHalo;
    kernels_.residual({Region::interior, 0, split}, stage);
    traces_.finish(coarsest);
    kernels_.residual({Region::halo}, stage);
    fluxes_.start(coarsest);
    kernels_.residual({Region::interior, split, 1}, stage);
    for (TurbulenceSource& source : sources_) source.add(stage);
    kernels_.write_boundary_fluxes(stage);
    for (const auto& coupling : couplings_) coupling->write_fluxes(stage);
    if (with_fluxes) with_fluxes();
    update(stage);
}

void System::update(const StageWork& stage) {
    kernels_.update(Region::interior, stage);
    fluxes_.finish(stage.coarsest_active_level());
    kernels_.update(Region::halo, stage);
}

void System::prepare(const Stage& stage) {
    restore_traces();
    for (StepState* part : step_states_) part->prepare(stage);
}

void System::stage(const Stage& stage, bool watch) {
    prepare(stage);
    evaluate(StageWork::advance(stage, blocks_.needs, watch || stage.last));
    if (stage.last && stage.tick >= 0) settle_levels(stage.dt);
}

// At the end of a cycle, each coarser side of a face takes what it is still owed. So the cycle
// conserves exactly, and a snapshot needs no more than the state.
void System::settle_levels(double step) {
    const StageWork stage = StageWork::settlement(step, blocks_.needs);
    blocks_.prepare_settlement();
    joints_.value().pass_fluxes(true);
    fluxes_.start(stage.coarsest_active_level());
    update(stage);
}

SampledFlow System::flow() {
    return {blocks_, [this](double time) {
                // Gradients are corrected only in viscous flow.
                if (!blocks_.problem.viscous) return;
                restore_traces();
                const StageWork stage = StageWork::rate(time);
                traces_.start(stage.coarsest_active_level());
                boundaries_.write_states(stage);
                for (const auto& coupling : couplings_) coupling->take_traces(stage);
                traces_.finish(stage.coarsest_active_level());
                if (joints_) joints_->pass_traces();
            }};
}

void System::load(const ElementValues& state) {
    edit_state().load([&](int element, std::span<double> values) {
        state(element, values);
        // Some lanes add zeros where others do not, which would make a zero's sign depend on the
        // ranks.
        for (double& value : values) value += 0.0;
    });
    blocks_.take_failure();
    restore_traces();
}

void System::restore_traces() {
    if (!std::exchange(traces_are_outdated_, false)) return;
    kernels_.write_traces();
    // Initial conditions and the modal filter can leave a state that the entropy filter mends.
    if (problem().stabilisation.entropy_filter) state_.swap(work_);
}

void System::rate(double time, const Vector& u, Vector& dudt,
                  const std::function<void()>& with_fluxes) {
    // The kernels take their state from one register, so `u` stands in there meanwhile.
    std::optional<Vector> accepted;
    if (&u == &state_) {
        restore_traces();
    } else {
        accepted.emplace(u.alias()).swap(state_);
        kernels_.write_traces();
    }
    for (StepState* part : step_states_) part->prepare_rate(time);
    evaluate(StageWork::rate(time), with_fluxes);
    if (accepted) accepted->swap(state_);
    dudt.swap(work_);
    traces_are_outdated_ = true;
}

bool System::stayed_physical() {
    const bool failed = blocks_.take_failure();
    const Timed timed(waited_);
    return !blocks_.comm.any(failed);
}

StepOutcome System::outcome() {
    const std::optional<ErrorNorm>& norm = blocks_.needs.error;
    if (!norm) return {stayed_physical()};
    const Blocks::Rows squares = error_.row(0);
    const double values = blocks_.total_points() * problem().variables();
    const double square = norm->uniform ? blocks_.max(squares) : blocks_.sum(squares) / values;
    return {stayed_physical(), std::isfinite(square) ? std::sqrt(square) : std::nan("")};
}

void System::accept(double time, bool filter) {
    state_.swap(work_);
    accept_in_place(time, filter);
}

void System::accept_in_place(double time, bool filter) {
    if (filter) {
        for (Block& block : blocks_) block.modal_filter()->apply(edit_state()[block]);
        restore_traces();
    }
    for (StepState* part : step_states_) part->accept(time);
}

void System::reject(double time) {
    traces_are_outdated_ = true;
    restore_traces();
    for (StepState* part : step_states_) part->reject(time);
}

void System::restore(double time, const RunState* saved, bool same_equations) {
    restore_traces();
    for (StepState* part : step_states_) part->restore(time, saved, same_equations);
}

void System::save(RunState& state) {
    for (StepState* part : step_states_) part->save(state);
}

bool System::renewal_is_due(const RunStatus& status) const {
    return std::ranges::any_of(step_states_,
                               [&](const StepState* part) { return renews_at(*part, status); });
}

void System::renew(const RunStatus& status, const std::function<double()>& step) {
    for (StepState* part : step_states_) {
        if (!renews_at(*part, status)) continue;
        restore_traces();
        const int steps = status.is_unasked ? 1 : std::max(part->renewal_interval(), status.stride);
        part->renew(status.time, [&] { return steps * step(); });
    }
}

bool System::can_rewind() const {
    return std::ranges::all_of(step_states_, &StepState::can_rewind);
}

void System::mark(Vector& copy) {
    copy.assign(state_);
    for (StepState* part : step_states_) part->mark();
}

void System::rewind(const Vector& copy, double time) {
    state_.assign(copy);
    for (StepState* part : step_states_) part->rewind();
    reject(time);
}

}  // namespace hexflux
