#include "hexflux/app/placement.hpp"
#include "hexflux/app/results.hpp"
#include "hexflux/app/simulation.hpp"
#include "hexflux/app/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/partition.hpp"

namespace hexflux {

ExitCode run_verb(const RunOptions& options) {
    const Stopwatch clock = program_clock();
    const Communicator comm = Communicator::world();
    std::optional<Restart> restart;
    if (!options.snapshot.empty()) restart = open_restart(comm, options.snapshot);
    Case setup = read_case(comm, options, restart ? &restart->header : nullptr);
    print_case(setup);
    comm.on_root([&] { require_output_folders(setup); });

    const DeviceInfo device = place_rank(comm, setup.device.request, options.devices);
    const std::vector<double> weights = rank_weights(comm, options.weights, device, setup);
    setup.mesh = partition(comm, std::move(setup.mesh), weights);

    for (const auto& plugin : setup.plugins) plugin->survey(comm, setup.mesh);
    if (!options.old_mesh.empty()) {
        transfer_solution(comm, setup, options.old_mesh, restart.value());
    } else if (restart) {
        read_solution(comm, setup, *restart);
    }
    if (options.resume) restart = find_resumable(comm, setup);
    if (restart) {
        Stepper stepper(setup.time);
        stepper.restore(restart->header.state);
        if (stepper.finished()) {
            note("nothing to do: {} is at t = {}, and tend is {}", restart->path.string(),
                 stepper.time(), setup.time.end);
            return ExitCode::success;
        }
        note("restart   from {} at t = {}, of order {} in {} precision", restart->path.string(),
             stepper.time(), restart->header.points.size() - 1, name_of(restart->header.precision));
    } else if (options.resume) {
        note("there is no snapshot to resume from, so the run starts afresh");
    }
    return Simulation(comm, options, setup, device, std::move(restart), clock).run();
}

}  // namespace hexflux
