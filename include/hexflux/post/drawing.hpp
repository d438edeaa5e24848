#pragma once

#include <span>
#include <vector>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// Draws a picture by running src/post/draw.py, which needs matplotlib. `words` are its
/// arguments after the two files, and `numbers` its data.
void draw(const Path& picture, const Names& words, std::span<const double> numbers);

/// Throws an InputError unless the name ends in a picture format's extension.
void require_picture_name(const Path& picture);

}  // namespace hexflux
