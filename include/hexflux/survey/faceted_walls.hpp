#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// Suggests import --curve for walls whose flat faces stand for a curved surface. Collective.
void report_faceted_walls(const Communicator& comm, const Mesh& mesh, const Problem& problem);

}  // namespace hexflux
