#pragma once

#include <span>
#include <unordered_map>

#include "hexflux/block/layout.hpp"

namespace hexflux {

/// The slots of a rank's faces, which all its blocks share. A slot holds each variable at each
/// point of a face, in the orientation of the side that owns it, and has one more row for the
/// entropy filter. Slots of each order are numbered as if they filled the whole buffer.
///
/// Most faces have one slot for both sides. At a joint, the owner has one and its neighbour lends
/// another, because the neighbour is on another rank, or because the values must change on their
/// way. In order, there are the shared slots, each block's boundary slots, the lent and the owned
/// slots of local joints, the owned and the lent slots of the halo, and the rest that mortars need.
struct Slots {
    /// What is done to a joint's values; see kernels/fr/joints.cl.
    struct Joint {
        ElementFace side;      ///< The owner's.
        int finer_level = -1;  ///< The owner's, if its neighbour's is coarser.
        int rotation = -1;     ///< As in FaceLink.
        /// The lent slot is then of the neighbour's own order and orientation.
        bool is_mortar = false;
        int own = 0;
        int lent = 0;  ///< The same as `own` in the halo, except at a mortar.

        bool changes_values() const { return finer_level >= 0 || rotation >= 0 || is_mortar; }
    };

    /// The joints with one rank whose two levels have one sum, and whose lent slots are of one
    /// order. This rank's `owned` slots are in the order of the other's `lent` ones, and likewise
    /// the other way.
    struct Port {
        int level_sum = 0;
        int rank = 0;
        int order = 0;
        Run owned;
        Run lent;

        /// These take the coarsest level that is active at a tick.
        bool carries_traces(int coarsest) const { return level_sum <= 2 * coarsest + 1; }
        bool carries_fluxes(int coarsest) const { return level_sum <= 2 * coarsest; }
    };

    /// A face on which smaller ones hang. It lends a slot to each, all of its own order.
    struct LargeFace {
        Region region;
        int level;
        int order;
        int slot;  ///< The one that its element uses.
        std::vector<int> pieces;
    };

    /// Also gives the layouts their links and their boundary faces.
    Slots(const Mesh& mesh, const Problem& problem, int rank, std::span<Layout> layouts);

    std::array<size_t, kHighestOrder + 1> sizes{};  ///< The values in a slot of each order.
    size_t values = 0;                              ///< In all.
    /// The local ones are first. Without mortars, their owned slots are consecutive.
    std::vector<Joint> joints;
    int local_joints = 0;
    std::vector<Port> ports;             ///< By their sum of levels.
    std::vector<LargeFace> large_faces;  ///< By region, and then by level.

    /// The number of the joint that an own link leads to, if that changes its values.
    std::optional<int> changing_joint(int order, int link) const;

private:
    std::unordered_map<size_t, int> changing_;  // By where their own slots start.
};

}  // namespace hexflux
