#include "hexflux/run/job.hpp"

#include "hexflux/core/log.hpp"
#include "hexflux/run/placement.hpp"
#include "hexflux/run/simulation.hpp"

namespace hexflux {

namespace {

bool is_complete(const Communicator& comm, const Case& setup, const Restart& restart,
                 const CaseFiles* files_to_complete) {
    const RunState& saved = restart.header.state;
    Stepper stepper(setup.time);
    stepper.restore(saved);
    const bool owes =
        files_to_complete != nullptr && std::ranges::any_of(setup.plugins, [&](const auto& plugin) {
            return plugin->owes_file(saved, *files_to_complete);
        });
    if (comm.any(owes)) return false;
    if (!setup.time.steady) return stepper.status().finished;
    // Only --resume gives files. A steady restart always has a result to write.
    return comm.any(files_to_complete != nullptr) && has_same_equations(setup, restart) &&
           (!setup.adapt || SteadyAdaptation::had_ended(saved)) &&
           restart.header.precision == setup.problem.precision &&
           Convergence(*setup.time.steady, setup.problem).was_reached(saved);
}

// A line for each, with tabs between its kind, its path, and its dataset or its time. The last
// snapshot is the run's result, which is `complete` if the run had nothing to do.
void list_outputs(const Case& setup, CaseFiles& files, const Path& complete, const Path& list) {
    std::string text;
    for (const auto& plugin : setup.plugins) {
        if (const HistorySettings* history = plugin->traits().history)
            text += fmt::format("history\t{}\t{}\n", history->path.string(), history->dataset);
    }
    std::vector<CaseFiles::Written> written = files.written(setup.time.steady.has_value());
    if (setup.time.steady)
        std::ranges::stable_partition(written,
                                      [&](const auto& file) { return file.path != complete; });
    for (const auto& [path, time, restartable] : written)
        text +=
            fmt::format("{}\t{}\t{}\n", restartable ? "snapshot" : "other", path.string(), time);
    write_file(list, text);
}

// A point's folder may still hold the snapshots of an earlier series, with other settings.
std::optional<Restart> own_snapshot(const Communicator& comm, const RunOptions& options,
                                    Case& setup, CaseFiles* files) {
    std::optional<Restart> own = find_resumable(comm, setup, files);
    if (own && !options.table.empty() && !has_same_equations(setup, *own)) own.reset();
    return own;
}

void print_restart(const Case& setup, const Restart& restart, bool is_complete) {
    const RunState& saved = restart.header.state;
    if (is_complete && setup.time.steady) {
        note("nothing to do: {} has converged", restart.path.string());
    } else if (is_complete) {
        note("nothing to do: {} is at t = {}, and tend is {}", restart.path.string(), saved.time,
             setup.time.end);
    } else {
        note("restart   from {} at t = {}, of order {} in {} precision", restart.path.string(),
             saved.time, restart.header.order, name_of(restart.header.precision));
    }
    for (const PassiveScalar& scalar : setup.problem.scalars) {
        if (!contains(restart.header.fields, "rho_" + scalar.name))
            note("scalar    {} is not in the snapshot, and starts from [soln-ics]", scalar.name);
    }
}

Path steady_result(const Communicator& comm, CaseFiles* files) {
    std::string path;
    comm.on_root([&] {
        for (const CaseFiles::Written& file : files->written(true)) {
            if (file.restartable) path = file.path.string();
        }
    });
    comm.broadcast(path);
    return path;
}

}  // namespace

Outcome run_job(const Communicator& comm, const RunOptions& options, Case& setup,
                std::optional<Restart> restart, const Stopwatch& clock) {
    print_case(setup);
    std::unique_ptr<CaseFiles> files;
    comm.on_root([&] { files = std::make_unique<CaseFiles>(setup.outputs(), setup.mesh.uuid); });
    const auto list_files = [&](const Path& complete) {
        if (!options.output_list.empty())
            comm.on_root([&] { list_outputs(setup, *files, complete, options.output_list); });
    };

    const DeviceInfo device = place_rank(comm, setup.device.request, options.devices);
    fit_precision_to_newton(setup, !comm.any(!device.has_double));
    const std::vector<double> weights = rank_weights(comm, options.weights, device, setup);
    std::optional<Restart> own =
        options.resume ? own_snapshot(comm, options, setup, files.get()) : std::nullopt;
    const bool resumes = own.has_value();
    if (resumes) {
        restart = std::move(own);
    } else if (!options.old_mesh.empty()) {
        transfer_solution(comm, setup, options.old_mesh, restart.value());
    } else if (restart) {
        read_solution(comm, setup, *restart);
    }
    if (restart) {
        // A steady point owes its table the figures, which only a run measures.
        const bool complete = (options.table.empty() || !setup.time.steady) &&
                              is_complete(comm, setup, *restart, resumes ? files.get() : nullptr);
        print_restart(setup, *restart, complete);
        if (resumes) print_changed_keys(setup, *restart);
        if (complete) {
            list_files(restart->path);
            return {};
        }
        (restart->use == Restart::Use::continued ? fit_to_stream : keep_only_guess)(setup,
                                                                                    *restart);
    } else if (options.resume) {
        note("there is no snapshot to resume from, so the run starts afresh");
    }
    Outcome outcome =
        Simulation(comm, options, setup, device, weights, std::move(restart), files.get(), clock)
            .run();
    list_files({});
    if (is_steady(outcome.verdict)) outcome.snapshot = steady_result(comm, files.get());
    return outcome;
}

}  // namespace hexflux
