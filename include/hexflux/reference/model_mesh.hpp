#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// Gives a mesh in slices what a turbulence model needs: the distance to the problem's no-slip
/// walls, and LDG's sides in step across each boundary layer. `cuts` is as for find_lines().
/// Collective.
void prepare_for_model(const Communicator& comm, Mesh& slice, const Problem& problem,
                       bool cuts = false);

}  // namespace hexflux
