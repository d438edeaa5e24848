#pragma once

#include <mpi.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

/// MPI, from start to finish.
class MpiRuntime {
public:
    MpiRuntime();
    MpiRuntime(const MpiRuntime&) = delete;
    MpiRuntime& operator=(const MpiRuntime&) = delete;
    ~MpiRuntime();

    /// Prints one message for all the ranks that fail, and returns the exit code. If some ranks
    /// carry on, they would wait for this one for ever, so the job is aborted instead.
    ExitCode fail(const Error& error);

private:
    MPI_Comm failures_ = MPI_COMM_NULL;
};

}  // namespace hexflux
