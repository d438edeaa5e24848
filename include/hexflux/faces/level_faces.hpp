#pragma once

#include "hexflux/block/block.hpp"

namespace hexflux {

/// Some of a block's faces between levels, and what is kept for them from tick to tick; see
/// kernels/fr/level_faces.cl. Their work is so small that it shares another kernel's launch if it
/// can.
class LevelFaces {
public:
    /// Takes the faces of those ports that join two levels.
    LevelFaces(Block& block, const std::vector<Layout::Port>& ports);

    /// Whether the faces that differ only in level are left to the block's boundary kernels.
    static bool ride_with_boundaries(const Block& block);
    /// The local ports that differ only in level, or the others.
    static std::vector<Layout::Port> local_ports(const Block& block, bool only_levels);

    /// The work-groups that the stage's active levels need.
    size_t groups(const StageWork& stage) const;

    /// Binds LEVEL_FACE_PARAMETERS, for passing traces or else fluxes.
    Kernel& bind(Kernel& kernel, const StageWork& stage, bool traces);

private:
    Block& block_;
    std::vector<int> up_to_level_;
    Buffer table_;
    Buffer last_traces_;
    Buffer owed_;
};

}  // namespace hexflux
