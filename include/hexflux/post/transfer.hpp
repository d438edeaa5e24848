#pragma once

#include "hexflux/post/stored_flow.hpp"

namespace hexflux {

/// A snapshot's solution at the solution points of another mesh, which may be the extrusion of its
/// own: the conservative variables of each element in turn, padded. A periodic mesh is repeated.
struct Transferred {
    Names fields;  ///< These include the snapshot's own scalars.
    std::vector<double> values;
    std::uint64_t outside = 0;  ///< Points beyond the old mesh, which take a value from its edge.
};

/// Each rank holds a part of the old mesh, which should be compact. Collective.
Transferred transfer_solution(const Communicator& comm, StoredFlow& from, const Mesh& mesh,
                              const Problem& problem);

}  // namespace hexflux
