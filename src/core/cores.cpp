#include "hexflux/core/cores.hpp"

#include <algorithm>
#include <future>
#include <thread>
#include <vector>

#include <sched.h>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

int node_cores() {
    return static_cast<int>(std::thread::hardware_concurrency());
}

int allowed_cores() {
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : 1;
}

int ranks_on_node() {
    for (const char* name :
         {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_NTASKS_PER_NODE"}) {
        if (const auto count = parse_number(environment(name).value_or("")))
            return static_cast<int>(std::clamp(*count, 1.0, 1e6));
    }
    return 1;
}

int cores_of_rank() {
    return std::clamp(node_cores() / ranks_on_node(), 1, allowed_cores());
}

void in_parallel(size_t count, const std::function<void(size_t, size_t)>& work) {
    // A smaller part is not worth the cost of a thread.
    constexpr size_t kLeastInPart = 16;
    static const size_t cores = cores_of_rank();
    const size_t parts = std::clamp<size_t>(count / kLeastInPart, 1, cores);
    std::vector<std::future<void>> others;
    for (size_t part = 1; part < parts; ++part)
        others.push_back(std::async(std::launch::async, std::cref(work), count * part / parts,
                                    count * (part + 1) / parts));
    work(0, count / parts);
    for (std::future<void>& other : others) other.get();
}

}  // namespace hexflux
