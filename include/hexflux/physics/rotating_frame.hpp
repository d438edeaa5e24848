#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/core/frame.hpp"

namespace hexflux {

const SectionSchema& frame_schema();

/// Returns nothing if [solver-frame] is absent, or if the rotation is zero.
std::optional<Frame> read_frame(Config& config, int dims);

/// A component of the frame's velocity, as the text of a function of position.
std::string frame_velocity_text(const Frame& frame, int dims, int axis);

}  // namespace hexflux
