#include <csignal>

#include "hexflux/app/command_line.hpp"
#include "hexflux/app/stop_requests.hpp"
#include "hexflux/core/stopwatch.hpp"
#include "hexflux/device/drivers.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/parallel/runtime.hpp"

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
        return static_cast<int>(run_command(argc, argv));
    } catch (const std::exception&) {
        return static_cast<int>(mpi.fail(current_error()));
    }
}
