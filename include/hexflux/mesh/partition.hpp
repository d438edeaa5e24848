#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Moves element i to rank owners[i]. Ranks must hold increasing indices, as slices do.
void migrate(const Communicator& comm, Mesh& mesh, const std::vector<int>& owners);

/// Redistributes slices so that few faces are cut, and ranks hold shares in proportion to
/// `weights`.
Mesh partition(const Communicator& comm, Mesh slice, const std::vector<double>& weights);

}  // namespace hexflux
