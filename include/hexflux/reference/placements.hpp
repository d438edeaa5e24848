#pragma once

#include <numbers>

#include "hexflux/mesh/motion.hpp"
#include "hexflux/physics/rotating_frame.hpp"

namespace hexflux {

/// How far a frame has turned since t = 0, when its zones were where they were meshed.
inline Motion placement_at(const std::optional<Frame>& frame, double time) {
    if (!frame) return {};
    Motion motion{frame->axis(),
                  std::remainder(norm(frame->rotation) * time * 180 / std::numbers::pi, 360)};
    motion.offset = frame->origin - motion.rotation()(frame->origin);
    return motion;
}

/// The same for each zone of a mesh whose frames differ.
inline std::vector<Motion> placements_at(const Frames& frames, double time) {
    std::vector<Motion> placements;
    placements.reserve(frames.of_zones.size());
    for (const int number : frames.of_zones)
        placements.push_back(placement_at(frames.distinct[number], time));
    return placements;
}

}  // namespace hexflux
