#include <csignal>

#include "hexflux/cli/command_line.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/core/stopwatch.hpp"
#include "hexflux/device/drivers.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/parallel/runtime.hpp"
#include "hexflux/run/stop_requests.hpp"

int main(int argc, char** argv) {
    using namespace hexflux;
    program_clock();
    hold_stop_signal();
    // A write past a quota then fails with a reason, instead of killing the rank.
    (void)std::signal(SIGXFSZ, SIG_IGN);
    configure_pocl();
    h5::initialise();
    MpiRuntime mpi;
    try {
        ExitCode code = run_command(argc, argv);
        if (const auto reason = output_failure()) {
            print_error("cannot write the standard output: " + *reason);
            // A chain of jobs must still hear of its checkpoint.
            if (code == ExitCode::success) code = ExitCode::io_failure;
        }
        return static_cast<int>(code);
    } catch (const std::exception&) {
        return static_cast<int>(mpi.fail(current_error()));
    }
}
