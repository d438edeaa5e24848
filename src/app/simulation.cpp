#include "hexflux/app/simulation.hpp"

#include <algorithm>

#include "hexflux/app/diagnosis.hpp"
#include "hexflux/app/progress.hpp"
#include "hexflux/app/results.hpp"
#include "hexflux/app/selftest.hpp"
#include "hexflux/app/stop_requests.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/solver/initial_state.hpp"

namespace hexflux {

namespace {

// A shorter batch would spend more on its copy of the state than it saves.
constexpr int kShortestBatch = 8;

// Waiting to hear how each step went would slow a small job, so fixed steps go in batches of a
// tenth of a second or so. A large job has nothing to gain, and no memory to spare for the copy.
int longest_batch(const Domain& domain, const TimeSettings& time) {
    const bool steered =
        std::ranges::any_of(domain.problem.boundaries,
                            [](const BoundaryCondition& b) { return b.mass_flow.has_value(); });
    const bool fits = 2 * domain.device.allocated_bytes() < domain.device.info().memory;
    const double points = domain.device.info().type == DeviceType::cpu ? 5e5 : 4e7;
    const double steps = points / std::max(1, domain.mesh.size()) / domain.layout.lattice.points();
    return static_cast<int>(
        domain.comm.min(!time.is_fixed() || steered || !fits ? 1 : std::clamp(steps, 1.0, 256.0)));
}

}  // namespace

Simulation::Simulation(const Communicator& comm, const RunOptions& options, Case& setup,
                       const DeviceInfo& device, std::optional<Restart> restart,
                       const Stopwatch& clock)
    : comm_(comm),
      options_(options),
      setup_(setup),
      clock_(clock),
      restart_(std::move(restart)),
      stepper_(setup.time),
      backups_(options.overwrite),
      background_(comm) {
    if (restart_) stepper_.restore(restart_->header.state);
    if (restart_ && !has_same_equations(setup, *restart_)) stepper_.forget_measurement();
    const ElementValues state = restart_ ? restart_state(setup, *restart_)
                                         : initial_state(setup.mesh, setup.problem,
                                                         setup.initial.value(), setup.time.start);
    bool tested = false;
    comm.together([&] {
        device_.emplace(
            device, setup.problem.precision,
            DeviceOptions{options.debug_kernels, options.debug_kernels, options.profile});
        solver_ = std::make_unique<Solver>(domain_.emplace(
            comm, *device_, setup.mesh, setup.problem, setup.device.tuning, setup.registers()));
        if (restart_) solver_->boundaries().restore(restart_->header.state);
        for (const auto& plugin : setup.plugins) plugin->compile(*solver_);
        if (setup.time.cfl) stiffness_.emplace(*solver_);
        if (domain_->needs.stash) power_iteration_.emplace(*solver_);
        // The test's noise would hide the poison that --debug-kernels relies on.
        tested = options.selftest && !options.debug_kernels &&
                 selftest_once(*solver_, state, stepper_.time());
        solver_->load(state);
    });
    if (restart_) restart_->values = std::vector<double>();
    if (stiffness_) stepper_.follow(stiffness_->greatest(stepper_.time()));
    longest_batch_ = longest_batch(*domain_, setup.time);
    comm.together([&] {
        if (longest_batch_ >= kShortestBatch)
            before_batch_ = device_->reals("state before a batch", domain_->fields.old.size());
    });
    context_ = std::make_unique<RunContext>(
        RunContext{*solver_, stepper_, backups_, background_, restart_.has_value(),
                   restart_ ? std::move(restart_->extras) : ElementFields{},
                   [this] { return snapshot_header(); }, [this] { return snapshot(); }});
    print_ranks(solver_->domain());
    if (comm.any(tested)) note("self-test passed: these kernels are new to this device and driver");
}

SnapshotHeader Simulation::snapshot_header() const {
    return {.mesh_uuid = setup_.mesh.uuid,
            .fields = conservative_names(setup_.problem.dims),
            .points = setup_.problem.rule().points,
            .precision = setup_.problem.precision,
            .state = stepper_.state(),
            .wall_seconds = clock_.seconds(),
            .resolved_config = setup_.resolved_config,
            .source_config = setup_.source_config,
            .config_file = setup_.ini.string(),
            .dims = setup_.mesh.dims(),
            .elements = setup_.mesh.total};
}

Snapshot Simulation::snapshot() {
    background_.finish();
    Snapshot snapshot{.header = snapshot_header(), .indices = setup_.mesh.indices};
    comm_.together([&] {
        solver_->boundaries().save(snapshot.header.state);
        for (const auto& plugin : setup_.plugins) {
            plugin->save(snapshot.header.state);
            plugin->save_fields(snapshot.extras);
        }
        snapshot.values = solver_->state();
    });
    return snapshot;
}

void Simulation::write_last_state(const Path& path) {
    const Timed timed(times_.snapshots);
    try {
        background_.finish();
    } catch (const Error& error) {
        warn("{}", error.what());
    }
    hexflux::write_snapshot(comm_, snapshot(), path);
}

void Simulation::begin_output() {
    comm_.on_root([&] {
        clear_the_way(setup_, restart_ ? std::optional(stepper_.time()) : std::nullopt,
                      restart_ ? restart_->path : Path(), backups_);
    });
    for (const auto& plugin : setup_.plugins)
        plugin->start(*context_, restart_ ? restart_->header.state : RunState{});
    context_->saved_fields.clear();
    backups_.report();
    if (setup_.snapshot_names().empty())
        note(
            "there is no [soln-plugin-writer] of the whole mesh, so this run will save nothing to "
            "restart from");
    if (restart_) return;
    // As in PyFR, the initial state counts as a right-hand side.
    solver_->boundaries().steer(stepper_.time());
    observe();
}

void Simulation::observe() {
    for (const auto& plugin : setup_.plugins) {
        if (!plugin->due(stepper_)) continue;
        const Stopwatch watch;
        plugin->observe(*context_);
        const bool saves = plugin->snapshots() != nullptr;
        (saves ? times_.snapshots : times_.plugins) += watch.seconds();
        if (saves) longest_snapshot_ = std::max(longest_snapshot_, watch.seconds());
    }
}

void Simulation::blow_up(const Attempt& attempt) {
    const Path path = setup_.special_snapshot("last-good");
    std::string saved =
        fmt::format("The last good state, at t = {:.9g}, is in {}.", attempt.start, path.string());
    try {
        comm_.on_root([&] { backups_.move_aside(path); });
        backups_.report();
        write_last_state(path);
    } catch (const Error& error) {
        saved = fmt::format("The last good state is lost: {}", error.what());
    }
    throw BlowUpError("{}\n{}", explain_failure(setup_, *solver_, stepper_, attempt), saved);
}

Attempt Simulation::next_attempt(const Stepper& stepper) const {
    double target = setup_.time.end;
    for (const auto& plugin : setup_.plugins)
        target = std::min(target, plugin->next_stop(stepper.time()));
    return stepper.plan(target);
}

// Takes the steps up to the next that a plugin must see, and asks only then whether all went well.
// If not, it goes back, so that single steps find the one that failed.
bool Simulation::step_in_batch() {
    if (longest_batch_ < kShortestBatch) return false;
    Stepper ahead = stepper_;
    std::vector<Attempt> batch;
    do {
        ahead.judge(batch.emplace_back(next_attempt(ahead)), {});
    } while (std::ssize(batch) < longest_batch_ && !ahead.finished() &&
             std::ranges::none_of(setup_.plugins,
                                  [&](const auto& plugin) { return plugin->due(ahead); }));
    if (std::ssize(batch) < kShortestBatch) return false;

    device_->copy(domain_->fields.old, before_batch_);
    std::int64_t accepted = stepper_.accepted();
    for (const Attempt& attempt : batch) {
        for (const Stage& stage : stepper_.stages(attempt)) solver_->stage(stage);
        solver_->accept(++accepted);
    }
    if (!solver_->stayed_physical()) {
        device_->copy(before_batch_, domain_->fields.old);
        solver_->reject();
        longest_batch_ = 1;
        return false;
    }
    stepper_ = ahead;
    for (const Attempt& attempt : batch) {
        for (const auto& plugin : setup_.plugins) plugin->after_attempt(*context_, attempt);
    }
    observe();
    return true;
}

void Simulation::follow_stiffness() {
    const double time = stepper_.time();
    std::optional<double> measured;
    if (power_iteration_ && stepper_.wants_measurement())
        measured = power_iteration_->spectral_radius(time);
    stepper_.follow(stiffness_->greatest(time), measured);
}

void Simulation::step() {
    Attempt attempt = next_attempt(stepper_);
    for (const Stage& stage : stepper_.stages(attempt)) solver_->stage(stage);
    if (!stepper_.judge(attempt, solver_->outcome())) blow_up(attempt);
    attempt.accepted ? solver_->accept(stepper_.accepted()) : solver_->reject();
    if (attempt.accepted && stiffness_) follow_stiffness();
    for (const auto& plugin : setup_.plugins) plugin->after_attempt(*context_, attempt);
    if (attempt.accepted) observe();
}

ExitCode Simulation::run() {
    begin_output();
    Device& device = solver_->domain().device;
    comm_.together([&] { device.finish(); });
    times_ = {.start_up = clock_.seconds()};
    const Profile before = device.profile();
    const RunState first = stepper_.state();
    const double work_of_evaluation =
        static_cast<double>(setup_.points()) * setup_.problem.variables();
    const auto progress_state = [&] {
        return ProgressState{stepper_.time(), stepper_.accepted(), stepper_.dt(),
                             work_of_evaluation * static_cast<double>(stepper_.right_hand_sides() -
                                                                      first.right_hand_sides)};
    };

    Progress progress(setup_.time.start, first.time, setup_.time.end);
    StopRequests requests(options_, clock_);
    std::optional<std::string> stop;
    while (!stepper_.finished() && !stop) {
        const std::int64_t accepted = stepper_.accepted();
        if (!step_in_batch()) step();
        if (stepper_.accepted() > accepted && !stepper_.finished())
            stop = requests.poll(comm_, 2 * (longest_snapshot_ + background_.longest_seconds()));
        if (!stop) background_.poll();
        progress.update(progress_state());
    }
    times_.stepping = clock_.seconds() - times_.start_up - times_.snapshots;
    progress.update(progress_state(), true);

    const Path checkpoint = setup_.special_snapshot("checkpoint");
    if (stop) {
        write_last_state(checkpoint);
    } else {
        const Timed timed(times_.snapshots);
        background_.finish();
    }
    RunState last = stepper_.state();
    comm_.together([&] {
        for (const auto& plugin : setup_.plugins) plugin->save(last);
    });
    print_summary(setup_, *solver_, first, last, times_);
    if (options_.profile) print_profile(*solver_, before, times_);
    if (stop)
        note("stopped by {} at t = {:.9g}, with a checkpoint in {}; run --resume goes on from it",
             *stop, stepper_.time(), checkpoint.string());
    return stop ? ExitCode::checkpointed : ExitCode::success;
}

}  // namespace hexflux
