#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Fills Mesh::zones, from the labels and the links. Collective.
void survey_zones(const Communicator& comm, Mesh& mesh);

/// A copy in which each zone has made its own motion, as Mesh::placements then records.
Mesh with_zones_placed(Mesh mesh, std::vector<Motion> placements);

}  // namespace hexflux
