#pragma once

#include "hexflux/drawing/image.hpp"

namespace hexflux {

/// Traces lines along an image's directions, and gives them as Image::strokes, with arrowheads.
/// Without seeds they fill the image evenly, about `count` of them across a square image. Seeds
/// are in the view's coordinates.
std::vector<float> flow_lines(const Image& image, int count, const std::vector<Vec>& seeds = {});

}  // namespace hexflux
