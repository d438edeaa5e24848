#pragma once

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/run/outcome.hpp"
#include "hexflux/setup/restart.hpp"

namespace hexflux {

/// Places a case on its devices and runs it: from its own latest snapshot if the options say to
/// resume and there is one, or else from `restart`, whose solution it reads, or else from the
/// initial conditions. `clock` started with the job. Collective.
Outcome run_job(const Communicator& comm, const RunOptions& options, Case& setup,
                std::optional<Restart> restart, const Stopwatch& clock);

}  // namespace hexflux
