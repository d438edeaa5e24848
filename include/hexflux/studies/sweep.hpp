#pragma once

#include "hexflux/studies/series.hpp"

namespace hexflux {

/// Runs a case at every combination of the lists and ranges among its overrides. Collective.
ExitCode run_sweep(const Communicator& comm, SeriesOptions options);

}  // namespace hexflux
