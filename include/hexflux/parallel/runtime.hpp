#pragma once

#include <mpi.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

/// Starts MPI if a launcher has started several ranks, and finalises it on destruction. A lone
/// process needs no MPI, since its Communicator never calls MPI.
class MpiRuntime {
public:
    MpiRuntime();
    MpiRuntime(const MpiRuntime&) = delete;
    MpiRuntime& operator=(const MpiRuntime&) = delete;
    ~MpiRuntime();

    /// Starts MPI even in a lone process.
    static void require();
    /// Throws an InputError if the launcher's ranks have not found each other.
    static void require_whole_job();

    /// Prints one message for all the ranks that have failed, and returns the exit code. If other
    /// ranks have not failed, they would wait for this one for ever, so the job is aborted.
    ExitCode fail(const Error& error);

private:
    MPI_Comm failures_ = MPI_COMM_NULL;
};

}  // namespace hexflux
