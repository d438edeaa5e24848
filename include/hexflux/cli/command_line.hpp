#pragma once

#include "hexflux/core/error.hpp"

namespace hexflux {

/// Parses the command line and runs its verb. MPI must have started.
ExitCode run_command(int argc, const char* const* argv);

}  // namespace hexflux
