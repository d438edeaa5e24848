#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The relative cost of a stage in an element of this shape. A quad or a hex costs 5.
int shape_cost(const Shape& shape);

/// Moves element i to rank owners[i]. Ranks must hold increasing indices, as slices do.
void migrate(const Communicator& comm, Mesh& mesh, const std::vector<int>& owners);

/// Redistributes slices so that few faces are cut, and each rank's cost is in proportion to its
/// entry in `weights`. With multirate levels, each level is divided in those proportions.
Mesh partition(const Communicator& comm, Mesh slice, const std::vector<double>& weights);

/// Gives each link the rank whose slice holds its neighbour.
void link_to_slices(const Communicator& comm, Mesh& slice);

/// Undoes a partition.
Mesh to_slices(const Communicator& comm, Mesh mesh);

/// Gives a mesh in slices its levels, and tells each face its neighbour's.
void set_levels(const Communicator& comm, Mesh& slice, std::vector<std::int8_t> levels);

}  // namespace hexflux
