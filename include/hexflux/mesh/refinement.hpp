#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The most times that a leaf has been halved along any one axis.
inline int refinement_of(const Leaf& leaf) {
    return std::ranges::max(leaf.halvings);
}

inline int refinement_of(const Mesh& mesh, int element) {
    return mesh.is_refined ? refinement_of(mesh.leaves[element]) : 0;
}

// Every mesh below is in slices, every function is collective, and no result depends on the ranks.

/// The mesh whose elements are these leaves of `roots`, the user's mesh. The ranks' lists follow
/// one another in order of root, and may be of any lengths. Elements follow their roots' curved
/// shapes. Throws an InputError if the leaves do not fill their roots, or do not meet as they may.
Mesh refined(const Communicator& comm, const Mesh& roots, std::vector<Leaf> leaves);

struct Halved {
    Mesh mesh;
    /// For each of its elements, the index and the leaf of the earlier element that holds it.
    std::vector<std::int64_t> parents;
    std::vector<Leaf> parent_leaves;
};

/// Halves each quad or hex of `current`, which is `roots` or a refinement of it, along the
/// reference axes that have a bit in its entry of `axes`. Others are halved too, so that two faces
/// that meet are the same, or one is a half or a quarter of the other. A halving is left out if it
/// would need that of another shape, or more than `most_halvings` along an axis of any root.
Halved halved(const Communicator& comm, const Mesh& roots, const Mesh& current,
              std::vector<std::uint8_t> axes, int most_halvings);

}  // namespace hexflux
