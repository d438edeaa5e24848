#include "hexflux/app/simulation.hpp"

#include "hexflux/app/diagnosis.hpp"
#include "hexflux/app/progress.hpp"
#include "hexflux/app/results.hpp"
#include "hexflux/app/selftest.hpp"
#include "hexflux/app/stop_requests.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/solver/initial_state.hpp"

namespace hexflux {

Simulation::Simulation(const Communicator& comm, const RunOptions& options, Case& setup,
                       const DeviceInfo& device, std::optional<Restart> restart,
                       const Stopwatch& clock)
    : comm_(comm),
      options_(options),
      setup_(setup),
      clock_(clock),
      restart_(std::move(restart)),
      stepper_(setup.time),
      backups_(options.overwrite) {
    if (restart_) stepper_.restore(restart_->header.state);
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
        // The test's noise would hide the poison that --debug-kernels relies on.
        tested = options.selftest && !options.debug_kernels &&
                 selftest_once(*solver_, state, stepper_.time());
        solver_->load(state);
    });
    if (restart_) restart_->values = {};
    context_ = std::make_unique<RunContext>(
        RunContext{*solver_, stepper_, backups_, restart_.has_value(),
                   [this](const Path& path) { write_snapshot(path); }});
    print_ranks(solver_->domain());
    if (comm.any(tested)) note("self-test passed: these kernels are new to this device and driver");
}

void Simulation::write_snapshot(const Path& path) {
    const Stopwatch watch;
    SnapshotHeader header{.mesh_uuid = setup_.mesh.uuid,
                          .fields = conservative_names(setup_.problem.dims),
                          .points = setup_.problem.rule().points,
                          .precision = setup_.problem.precision,
                          .state = stepper_.state(),
                          .wall_seconds = clock_.seconds(),
                          .resolved_config = setup_.resolved_config,
                          .source_config = setup_.source_config,
                          .config_file = setup_.ini.string()};
    std::vector<double> values;
    comm_.together([&] {
        solver_->boundaries().save(header.state);
        for (const auto& plugin : setup_.plugins) plugin->save(header.state);
        values = solver_->state();
    });
    hexflux::write_snapshot(comm_, setup_.mesh, header, std::move(values), path);
    times_.snapshots += watch.seconds();
    longest_snapshot_ = std::max(longest_snapshot_, watch.seconds());
}

void Simulation::begin_output() {
    comm_.on_root([&] {
        clear_the_way(setup_, restart_ ? std::optional(stepper_.time()) : std::nullopt,
                      restart_ ? restart_->path : Path(), backups_);
    });
    for (const auto& plugin : setup_.plugins)
        plugin->start(*context_, restart_ ? restart_->header.state : RunState{});
    backups_.report();
    if (setup_.snapshot_names().empty())
        note("there is no [soln-plugin-writer], so this run will save nothing of its solution");
    if (!restart_) observe();
}

void Simulation::observe() {
    const double snapshots_before = times_.snapshots;
    const Stopwatch watch;
    for (const auto& plugin : setup_.plugins) plugin->observe(*context_);
    times_.plugins += watch.seconds() - (times_.snapshots - snapshots_before);
}

void Simulation::blow_up(const Attempt& attempt) {
    const Path path = setup_.special_snapshot("last-good");
    std::string saved =
        fmt::format("The last good state, at t = {:.9g}, is in {}.", attempt.start, path.string());
    try {
        comm_.on_root([&] { backups_.move_aside(path); });
        backups_.report();
        write_snapshot(path);
    } catch (const Error& error) {
        saved = fmt::format("The last good state is lost: {}", error.what());
    }
    throw BlowUpError("{}\n{}", explain_failure(setup_, *solver_, stepper_, attempt), saved);
}

bool Simulation::step() {
    double target = setup_.time.end;
    for (const auto& plugin : setup_.plugins)
        target = std::min(target, plugin->next_stop(stepper_.time()));
    Attempt attempt = stepper_.plan(target);
    for (const Stage& stage : stepper_.stages(attempt)) solver_->stage(stage);
    if (!stepper_.judge(attempt, solver_->outcome())) blow_up(attempt);
    attempt.accepted ? solver_->accept() : solver_->reject();
    for (const auto& plugin : setup_.plugins) plugin->after_attempt(*context_, attempt);
    if (attempt.accepted) observe();
    return attempt.accepted;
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
        return ProgressState{stepper_.time(), stepper_.accepted(),
                             work_of_evaluation * static_cast<double>(stepper_.right_hand_sides() -
                                                                      first.right_hand_sides)};
    };

    Progress progress(setup_.time.start, first.time, setup_.time.end);
    StopRequests requests(options_, clock_);
    std::optional<std::string> stop;
    while (!stepper_.finished() && !stop) {
        if (step() && !stepper_.finished()) stop = requests.poll(comm_, 2 * longest_snapshot_);
        progress.update(progress_state());
    }
    times_.stepping = clock_.seconds() - times_.start_up - times_.snapshots;
    progress.update(progress_state(), true);

    const Path checkpoint = setup_.special_snapshot("checkpoint");
    if (stop) write_snapshot(checkpoint);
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
