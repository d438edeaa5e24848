#include "hexflux/cli/verbs.hpp"
#include "hexflux/run/job.hpp"

namespace hexflux {

ExitCode run_verb(const RunOptions& options) {
    const Communicator comm = Communicator::world();
    std::optional<Restart> restart;
    if (!options.snapshot.empty()) restart = open_restart(comm, options.snapshot);
    Case setup = read_case(comm, options, restart ? &restart->header : nullptr);
    return run_job(comm, options, setup, std::move(restart), program_clock()).code;
}

}  // namespace hexflux
