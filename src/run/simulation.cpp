#include "hexflux/run/simulation.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/report/budget_report.hpp"
#include "hexflux/report/diagnosis.hpp"
#include "hexflux/report/progress.hpp"
#include "hexflux/report/steady_report.hpp"
#include "hexflux/run/stop_requests.hpp"
#include "hexflux/selftest/selftest.hpp"
#include "hexflux/survey/step_survey.hpp"
#include "hexflux/tuning/shape_trials.hpp"

namespace hexflux {

namespace {

// A smaller gain is not worth a line in the log.
constexpr double kNotableGain = 1.5;

void send_periodic_faces(const Communicator& comm, Mesh& mesh) {
    for (const auto& [name, faces] : periodic_faces(comm, mesh)) {
        for (const auto [element, face] : faces)
            mesh.links[mesh.link_index(element, face)].is_sent = true;
    }
}

// Every plugin sees a steady run's result.
bool is_due(const Plugin& plugin, const RunStatus& status) {
    return (status.steady && status.finished) || plugin.due(status);
}

}  // namespace

Simulation::Simulation(const Communicator& comm, const RunOptions& options, Case& setup,
                       const DeviceInfo& device, std::vector<double> weights,
                       std::optional<Restart> restart, CaseFiles* files, const Stopwatch& clock)
    : comm_(comm),
      options_(options),
      setup_(setup),
      clock_(clock),
      restart_(std::move(restart)),
      distribution_(comm, setup, std::move(weights), comm.any(device.type != DeviceType::cpu)),
      files_(files),
      backups_(options.overwrite),
      background_(comm) {
    Restart* from = restart_ ? &*restart_ : nullptr;
    const bool levels_are_new = distribution_.distribute(from);
    setup.device.tuning = with_remembered_shape(device, setup.problem, setup.device.tuning);
    comm.together([&] {
        device_.emplace(
            device, setup.problem.precision,
            DeviceOptions{options.debug_kernels, options.debug_kernels, options.profile});
    });
    load_and_survey();
    if (restart_) restart_->values = std::vector<double>();
    if (setup.adapt && setup.time.steady) {
        adaptation_.emplace(comm, setup);
        if (from != nullptr && from->use == Restart::Use::continued &&
            has_same_equations(setup, *from)) {
            adaptation_->restore(from->header.state);
        }
    }
    start(from, levels_are_new ? Change::levels : Change::none);
}

bool Simulation::load(const ElementValues& state, double time) {
    for (const auto& plugin : setup_.plugins) plugin->survey(comm_, setup_.mesh);
    if (setup_.device.tuning.sends_periodic_faces) send_periodic_faces(comm_, setup_.mesh);
    System& system = solver_.emplace(comm_, *device_, setup_, setup_.device.tuning).system();
    bool tested = false;
    comm_.together([&] {
        // The self-test's noise would hide the poison that --debug-kernels relies on.
        tested = options_.selftest && !options_.debug_kernels && selftest_once(system, state, time);
        system.load(state);
    });
    return comm_.any(tested);
}

void Simulation::load_and_survey() {
    const double time = restart_ ? restart_->header.state.time : setup_.time.start;
    const ElementValues state = first_state(setup_, restart_ ? &*restart_ : nullptr);
    // A multirate case has been surveyed for its levels already.
    const bool surveys = setup_.time.most_levels == 0 && !setup_.time.steady;
    StepSurvey survey(setup_, time);
    const auto surveyed = [&](int element, std::span<double> values) {
        state(element, values);
        if (surveys) survey.add(element, values);
    };
    const bool tested = load(surveyed, time);
    print_ranks(solver_->system().blocks());
    if (tested) note("self-test passed: these kernels are new to this device and driver");
    if (!surveys) return;
    survey.conclude(comm_);
    survey.warn_of_step();
    survey.hint_of_formulation(comm_);
    if (setup_.time.implicit) return;
    if (const Levels levels = survey.levels(comm_, distribution_.rule());
        levels.gain > kNotableGain)
        note("hint      scheme = multirate, with no dt, would have {}", describe(levels));
}

void Simulation::start(Restart* from, Change change) {
    std::optional<Integrator::Saved> saved;
    const bool is_new_round = adaptation_ && change == Change::orders;
    if (from != nullptr)
        saved.emplace(Integrator::Saved{
            from->header.state, from->extras, has_same_equations(setup_, *from) && !is_new_round,
            from->header.precision == setup_.problem.precision, change != Change::none,
            from->use == Restart::Use::neighbour, change == Change::orders});
    solver_->integrator().start(saved);
    if (std::optional<OrderControl>& control = solver_->order_control())
        control->start(solver_->integrator().status(), saved);
    // To its outputs, a run from a guess is a fresh one.
    if (from != nullptr && from->use != Restart::Use::continued) {
        from = nullptr;
        restart_.reset();
    }
    status_ = solver_->integrator().status();
    context_ = std::make_unique<RunContext>(
        RunContext{solver_->system(), status_, files_, backups_, background_, restart_.has_value(),
                   from != nullptr ? std::move(from->extras) : ElementFields{},
                   [orders = from != nullptr ? from->orders : std::vector<std::int8_t>{},
                    highest = setup_.problem.order](int element) {
                       return orders.empty() ? highest : orders[element];
                   },
                   [this] { return snapshot_header(); }, [this] { return snapshot(); },
                   [this](const Path& path) { return claim(path); }});
}

Restart Simulation::set_aside() {
    Snapshot now = snapshot();
    solver_.reset();
    return {"the state at a change of layout", now.header, std::move(now.values),
            std::move(now.extras), setup_.mesh.orders};
}

void Simulation::take_up(Restart& state, Change change) {
    load(restart_state(setup_, state), state.header.state.time);
    start(&state, change);
    for (const auto& plugin : setup_.plugins) plugin->resume(*context_, state.header.state);
    context_->saved_fields.clear();
}

// New orders or levels need a new layout and partition, so the run restarts from a snapshot in
// memory. This follows the outputs of a cycle, so that a restart from one of those does the same.
void Simulation::review_layout() {
    if (std::exchange(reviewed_at_, status_.accepted) == status_.accepted) return;
    std::optional<OrderControl>& control = solver_->order_control();
    if (auto orders = control ? control->review(status_, distribution_.rule()) : std::nullopt) {
        const Timed timed(times_.layouts);
        Restart state = set_aside();
        distribution_.change_orders(std::move(*orders), state);
        return take_up(state, Change::orders);
    }
    if (setup_.time.most_levels < 2) return;
    std::optional<Levels> levels = solver_->integrator().better_levels(distribution_.rule());
    if (!levels) return;
    note("levels    from t = {:.6g}: {}", status_.time, describe(*levels));
    const Timed timed(times_.layouts);
    Restart state = set_aside();
    distribution_.redistribute(std::move(*levels), state);
    take_up(state, Change::levels);
}

std::optional<MeshAndFlow> Simulation::review_errors() {
    if (!adaptation_ || adaptation_->has_ended()) return std::nullopt;
    // A mesh that is to be replaced need not converge to the end, and a coarse one may never.
    const Convergence& convergence = *solver_->integrator().convergence();
    if (!is_steady(convergence.verdict()) && !convergence.lingers()) return std::nullopt;
    std::optional<MeshAndFlow> finer =
        adaptation_->review(*solver_, [this] { return must_stop(); });
    status_.finished = status_.finished && adaptation_->has_ended();
    return finer;
}

void Simulation::move_to(MeshAndFlow next) {
    Restart state = set_aside();
    setup_.mesh = std::move(next.mesh);
    prepare_mesh(comm_, setup_);
    setup_.time.steady.value().may_start_low = false;
    state.header.is_adapted = true;
    state.values = std::move(next.values);
    state.orders = setup_.mesh.orders;
    state.extras.clear();
    distribution_.distribute(&state);
    take_up(state, Change::orders);
}

SnapshotHeader Simulation::snapshot_header() const {
    return {.mesh_uuid = setup_.mesh.uuid,
            .fields = setup_.problem.equations().conservative_names(),
            .order = setup_.problem.order,
            .parts = snapshot_parts(setup_.mesh, setup_.problem.at_solution_points()),
            .precision = setup_.problem.precision,
            .state = status_.counts(),
            .wall_seconds = clock_.seconds(),
            .resolved_config = setup_.resolved_config,
            .source_config = setup_.source_config,
            .config_file = setup_.ini.string()};
}

Snapshot Simulation::snapshot() {
    background_.finish();
    Snapshot snapshot{.header = snapshot_header()};
    snapshot.describe_elements(setup_.mesh);
    // Each of these may communicate, and so must not follow a failure on some ranks.
    comm_.together([&] { solver_->integrator().save(snapshot.header.state, snapshot.extras); });
    if (const auto& control = solver_->order_control())
        control->save(snapshot.header.state, snapshot.extras);
    if (adaptation_) adaptation_->save(snapshot.header.state);
    for (const auto& plugin : setup_.plugins)
        comm_.together([&] { plugin->save(snapshot.header.state, snapshot.extras); });
    comm_.together([&] {
        distribution_.save(snapshot.extras);
        snapshot.values = solver_->system().state().read();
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

Path Simulation::special_snapshot(std::string_view kind) const {
    std::string path = files_ != nullptr ? files_->special_snapshot(kind).string() : "";
    comm_.broadcast(path);
    return path;
}

// All of a steady case's snapshots are of one time, so a run would write over an earlier one.
Path Simulation::claim(const Path& wanted) {
    if (!status_.steady) return wanted;
    std::string name = wanted.string();
    comm_.on_root([&] {
        std::error_code absent;
        for (int count = 1; restart_ && equivalent(Path(name), restart_->path, absent); ++count)
            name = NamePattern::distinguished(wanted, count).string();
        if (name != wanted.string())
            warn(
                "this run started from {}, so its result goes to {}; give each run its own "
                "basename",
                wanted.string(), name);
        backups_.move_aside(name, Backups::Reason::replaced);
    });
    backups_.report();
    comm_.broadcast(name);
    return name;
}

void Simulation::begin_output() {
    RunState saved = restart_ ? restart_->header.state : RunState{};
    comm_.on_root([&] {
        files_->clear_the_way(
            restart_ ? std::optional(CaseFiles::Start{saved.time, restart_->path}) : std::nullopt,
            backups_);
    });
    saved.time = status_.time;  // A steady run goes back to tstart.
    for (const auto& plugin : setup_.plugins) plugin->start(*context_, saved);
    context_->saved_fields.clear();
    backups_.report();
    if (!status_.steady && setup_.snapshots() == 0)
        note(
            "there is no [soln-plugin-writer] of the whole mesh, so this run will save nothing to "
            "restart from");
    if (!restart_ || (status_.steady && status_.finished)) return observe();
    for (const auto& plugin : setup_.plugins) {
        if (!status_.steady && comm_.any(files_ != nullptr && plugin->owes_file(saved, *files_)))
            observe(*plugin);
    }
}

void Simulation::observe(Plugin& plugin) {
    const Stopwatch watch;
    plugin.observe(*context_);
    const bool is_snapshot = plugin.traits().snapshots > 0;
    (is_snapshot ? times_.snapshots : times_.plugins) += watch.seconds();
    if (is_snapshot) longest_snapshot_ = std::max(longest_snapshot_, watch.seconds());
}

void Simulation::observe() {
    for (const auto& plugin : setup_.plugins) {
        if (is_due(*plugin, status_)) observe(*plugin);
    }
}

void Simulation::blow_up() {
    const Path path = special_snapshot("last-good");
    std::string saved =
        fmt::format("The last good state, at t = {:.9g}, is in {}.", status_.time, path.string());
    try {
        comm_.on_root([&] { backups_.move_aside(path, Backups::Reason::in_the_way); });
        backups_.report();
        write_last_state(path);
    } catch (const Error& error) {
        saved = fmt::format("The last good state is lost: {}", error.what());
    }
    const auto explain = status_.steady         ? explain_divergence
                         : setup_.time.implicit ? explain_collapse
                                                : explain_failure;
    throw BlowUpError("{}\n{}", explain(setup_, solver_->system(), solver_->integrator()), saved);
}

void Simulation::advance() {
    review_layout();
    const std::optional<OrderControl>& control = solver_->order_control();
    const auto next_stop = [&](double time) {
        double stop = std::min(setup_.time.end, control ? control->next_stop() : HUGE_VAL);
        for (const auto& plugin : setup_.plugins) stop = std::min(stop, plugin->next_stop(time));
        return stop;
    };
    const auto due = [&](const RunStatus& ahead) {
        return (control && control->is_due(ahead)) ||
               std::ranges::any_of(setup_.plugins,
                                   [&](const auto& plugin) { return is_due(*plugin, ahead); });
    };
    const Integrator::Advance taken = solver_->integrator().advance({next_stop, due});
    const RunStatus before = std::exchange(status_, solver_->integrator().status());
    times_.values += static_cast<double>(setup_.points() * setup_.problem.variables()) *
                     static_cast<double>(status_.right_hand_sides - before.right_hand_sides);
    if (adaptation_ &&
        (taken.failed || solver_->integrator().convergence()->verdict() == Verdict::stalled)) {
        if (std::optional<MeshAndFlow> last = adaptation_->retreat())
            return move_to(std::move(*last));
    }
    if (taken.failed) blow_up();
    for (const Attempt& attempt : taken.attempts) {
        for (const auto& plugin : setup_.plugins) plugin->after_attempt(*context_, attempt);
    }
    std::optional<MeshAndFlow> finer = review_errors();
    if (status_.accepted > before.accepted) observe();
    if (finer) move_to(std::move(*finer));
}

bool Simulation::must_stop() {
    if (!stop_)
        stop_ =
            requests_.value().poll(comm_, 2 * (longest_snapshot_ + background_.longest_seconds()));
    return stop_.has_value();
}

Path Simulation::end_output(bool is_stopped) {
    Path path;
    if (is_stopped || (status_.steady && setup_.snapshots() == 0)) {
        path = is_stopped ? special_snapshot("checkpoint") : claim(special_snapshot("steady"));
        write_last_state(path);
    } else {
        const Timed timed(times_.snapshots);
        background_.finish();
    }
    comm_.together([&] {
        for (const auto& plugin : setup_.plugins) plugin->finish();
    });
    return path;
}

Outcome Simulation::run() {
    begin_output();
    comm_.together([&] { device_->finish(); });
    times_ = {.start_up = clock_.seconds()};
    const Profile before = device_->profile();
    const RunStatus first = status_;
    const auto progress_state = [&] {
        return ProgressState{status_.time, status_.accepted, status_.dt / status_.stride,
                             times_.values, solver_->integrator().convergence()};
    };

    Progress progress(setup_.time.start, first.time, setup_.time.end);
    requests_.emplace(options_, clock_);
    while (!status_.finished && !stop_) {
        const std::int64_t accepted = status_.accepted;
        advance();
        const bool may_stop = status_.accepted > accepted && !status_.finished;
        if (!may_stop || !must_stop()) background_.poll();
        if (!status_.finished) progress.update(progress_state());
    }
    times_.stepping = clock_.seconds() - times_.start_up - times_.snapshots;
    progress.update(progress_state(), true);

    const std::string last = end_output(stop_.has_value()).string();
    System& system = solver_->system();
    print_summary(setup_, system, first, status_, times_);
    if (options_.profile) print_profile(system, before, times_);
    const Budget budget = solver_->budget().measure(status_.time);
    print_budget(setup_.problem, budget, status_.steady, solver_->integrator().effort());
    const Convergence* convergence = solver_->integrator().convergence();
    Outcome outcome{.steps = status_.accepted - first.accepted};
    if (stop_) {
        note("stopped by {} {}, with a checkpoint in {}; run --resume goes on from it", *stop_,
             convergence != nullptr ? "after " + counted(convergence->steps(), "step")
                                    : fmt::format("at t = {:.9g}", status_.time),
             last);
        outcome.code = ExitCode::checkpointed;
        return outcome;
    }
    if (!last.empty()) note("the last state is in {}", last);
    if (convergence != nullptr) print_verdict(setup_, system, solver_->integrator());
    const bool has_ended = convergence == nullptr || is_steady(convergence->verdict());
    const Answer answer = answer_of(setup_, budget);
    if (convergence != nullptr) outcome.verdict = convergence->verdict();
    if (!has_ended) outcome.code = ExitCode::not_converged;
    if (is_steady(outcome.verdict) && adaptation_) {
        outcome.figures = adaptation_->conclude(answer);
    } else if (is_steady(outcome.verdict)) {
        outcome.figures = with_errors(setup_, answer, solver_->integrator());
        print_errors(outcome.figures);
    }
    print_answer(answer, status_, has_ended);
    return outcome;
}

}  // namespace hexflux
