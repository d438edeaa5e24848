#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The axes along which to halve each element of a mesh in slices, so that its faces still meet as
/// they may. An entry has a bit for each axis. They are the `wanted` ones and those that these
/// need, less any that needs one that is not `allowed`. Collective.
std::vector<std::uint8_t> balanced_halvings(const Communicator& comm, const Mesh& slice,
                                            const std::vector<std::uint8_t>& wanted,
                                            std::vector<std::uint8_t> allowed);

}  // namespace hexflux
