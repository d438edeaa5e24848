#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/core/frame.hpp"

namespace hexflux {

const SectionSchema& frame_schema();

/// Returns nothing if [solver-frame] is absent, or if the rotation is zero.
std::optional<Frame> read_frame(Config& config, int dims);

/// A component of the frame's velocity, as the text of a function of position.
std::string frame_velocity_text(const Frame& frame, int dims, int axis);

/// u_rel, v_rel and, in 3D, w_rel, in terms of position and the primitives. Empty without a frame.
Definitions relative_velocity(const std::optional<Frame>& frame, int dims);

}  // namespace hexflux
