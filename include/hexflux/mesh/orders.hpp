#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Gives each element of a mesh in slices an order of the solution, and tells each face its
/// neighbour's. If they are all `highest`, the mesh is left without orders. The small side of a
/// hanging face is raised to the large side's order, since it forms the flux for both. Collective.
void set_orders(const Communicator& comm, Mesh& slice, std::vector<std::int8_t> orders,
                int highest);

/// Such as "order 3", or "orders 1 to 3 in 20, 0, 400 elements".
std::string describe_orders(const Mesh& mesh, int highest);

}  // namespace hexflux
