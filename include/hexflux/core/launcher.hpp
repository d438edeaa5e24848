#pragma once

#include <optional>
#include <string>

namespace hexflux {

/// What the environment says of the program that started this process, such as mpirun or srun.
struct Launcher {
    /// Returns nothing if no launcher started this process.
    static std::optional<Launcher> of_this_process();

    /// Whether an entry of the environment would make a child that uses MPI join this job.
    static bool ties_to_job(std::string_view entry);

    std::string variable;      ///< The environment variable that revealed the launcher.
    std::optional<int> ranks;  ///< The job's size, if the environment gives it.
};

}  // namespace hexflux
