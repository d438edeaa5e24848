#pragma once

#include <functional>

namespace hexflux {

int node_cores();
/// The number of cores that this process may run on.
int allowed_cores();
/// The number of ranks on this node, from the launcher's environment, so it is known before MPI
/// starts.
int ranks_on_node();
/// The node's cores divided evenly among its ranks.
int cores_of_rank();

/// Calls `work(begin, end)` on consecutive parts of [0, count), in parallel on this rank's cores.
/// If several parts throw, the first part's exception is rethrown.
void in_parallel(size_t count, const std::function<void(size_t, size_t)>& work);

}  // namespace hexflux
