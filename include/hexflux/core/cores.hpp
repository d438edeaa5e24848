#pragma once

#include <functional>

namespace hexflux {

int node_cores();
/// Those that this process may run on.
int allowed_cores();
/// As the launcher's environment gives it, so that it is known before MPI starts.
int ranks_on_node();
/// This rank's fair share of the node.
int cores_of_rank();

/// Calls `work(begin, end)` on consecutive parts of [0, count), on this rank's cores at once.
/// If several parts throw, the first one's exception goes on.
void in_parallel(size_t count, const std::function<void(size_t, size_t)>& work);

}  // namespace hexflux
