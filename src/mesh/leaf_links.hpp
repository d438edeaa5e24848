#pragma once

#include "hexflux/mesh/pieces.hpp"

namespace hexflux {

/// Places along an axis must fit in 32 bits.
inline constexpr int kMostHalvings = 30;

/// The reference axis of a quad or a hex that is this axis of one of its faces.
inline int axis_in_element(int face, int axis) {
    return axis < face / 2 ? axis : axis + 1;
}

/// The links of all ranks' leaves, each on one rank or another. `leaves` are those of this rank's
/// roots, and have indices from `first`. Refuses leaves that do not meet as they may. Collective.
std::vector<PlacedLink> links_of_leaves(const Communicator& comm, const Mesh& roots,
                                        std::span<const Leaf> leaves, std::int64_t first);

}  // namespace hexflux
