#pragma once

#include <mpi.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

/// Initialises MPI, and finalises it on destruction.
class MpiRuntime {
public:
    MpiRuntime();
    MpiRuntime(const MpiRuntime&) = delete;
    MpiRuntime& operator=(const MpiRuntime&) = delete;
    ~MpiRuntime();

    /// Prints one message for all the ranks that have failed, and returns the exit code. If other
    /// ranks have not failed, they would wait for this one for ever, so the job is aborted.
    ExitCode fail(const Error& error);

private:
    MPI_Comm failures_ = MPI_COMM_NULL;
};

}  // namespace hexflux
