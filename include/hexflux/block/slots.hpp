#pragma once

#include <span>

#include "hexflux/block/layout.hpp"

namespace hexflux {

/// The slots of a rank's faces, which all its blocks share. A slot holds each variable at each
/// point of a face, in the orientation of the side that owns it, and has one more row for the
/// entropy filter.
///
/// Most faces have one slot for both sides. At a joint, the owner has one and its neighbour lends
/// another, because the neighbour is on another rank, or because the values must change on their
/// way. In order, there are the shared slots, each block's boundary slots, the lent and the owned
/// slots of local joints, and the owned and the lent slots of the halo.
struct Slots {
    /// What is done to a joint's values; see kernels/fr/joints.cl.
    struct Joint {
        int finer_level = -1;  ///< The owner's, if its neighbour's is coarser.
        int rotation = -1;     ///< As in FaceLink.

        bool changes_values() const { return finer_level >= 0 || rotation >= 0; }
    };

    /// The joints with one rank whose two levels have one sum. This rank's `owned` slots are in the
    /// order of the other's `lent` ones, and likewise the other way.
    struct Port {
        int level_sum = 0;
        int rank = 0;
        Run owned;
        Run lent;

        /// These take the coarsest level that is active at a tick.
        bool carries_traces(int coarsest) const { return level_sum <= 2 * coarsest + 1; }
        bool carries_fluxes(int coarsest) const { return level_sum <= 2 * coarsest; }
    };

    /// Also gives the layouts their links and their boundary faces.
    Slots(const Mesh& mesh, const Problem& problem, int rank, std::span<Layout> layouts);

    size_t size;  ///< The values in a slot.
    int count = 0;
    Run local_joints;           ///< Their owned slots, which the halo's follow.
    std::vector<Joint> joints;  ///< Of both those runs.
    std::vector<Port> ports;    ///< By their sum of levels. Their slots fill the two runs below.
    Run halo_owned;
    Run halo_lent;

    /// Whether an own link leads to a joint that changes its values.
    bool changes_values(int link) const {
        const int joint = Layout::slot_of(link) - local_joints.first;
        return link >= 0 && joint >= 0 && joints[joint].changes_values();
    }
};

}  // namespace hexflux
