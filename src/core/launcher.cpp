#include "hexflux/core/launcher.hpp"

#include <algorithm>
#include <array>

#include "hexflux/core/text.hpp"

namespace hexflux {

std::optional<Launcher> Launcher::of_this_process() {
    const auto counting = [](const char* variable) -> std::optional<Launcher> {
        const auto count = parse_number(environment(variable).value_or(""));
        if (!count) return std::nullopt;
        return Launcher{variable, static_cast<int>(std::clamp(*count, 1.0, 1e9))};
    };
    // An mpirun within a Slurm step passes on that step's variables, so Open MPI's come first.
    if (auto open_mpi = counting("OMPI_COMM_WORLD_SIZE")) return open_mpi;
    // A command typed into `srun --pty bash` inherits a step's variables, but was not launched.
    if (environment("SLURM_PTY_PORT") && !environment("MPI_LOCALNRANKS")) return std::nullopt;
    for (const char* variable : {"PMI_SIZE", "MV2_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"}) {
        if (auto launcher = counting(variable)) return launcher;
    }
    for (const char* variable : {"PMIX_RANK", "PMI_RANK", "PMI_ID", "PALS_RANKID", "ALPS_APP_PE",
                                 "MPIRUN_RANK", "MPT_MPI_RANK", "HEXFLUX_MPI"}) {
        if (environment(variable)) return Launcher{variable, std::nullopt};
    }
    return std::nullopt;
}

bool Launcher::ties_to_job(std::string_view entry) {
    constexpr std::array kPrefixes{"OMPI_",      "PMI",          "ORTE_",        "PRTE_",
                                   "HYDRA_",     "MPI_LOCAL",    "MV2_COMM_",    "PALS_",
                                   "ALPS_APP_",  "MPIRUN_",      "MPT_MPI_",     "HEXFLUX_MPI",
                                   "SLURM_STEP", "SLURM_PROCID", "SLURM_LOCALID"};
    return !entry.starts_with("OMPI_ALLOW_RUN_AS_ROOT") &&
           std::ranges::any_of(kPrefixes,
                               [&](const char* prefix) { return entry.starts_with(prefix); });
}

}  // namespace hexflux
