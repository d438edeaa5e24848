#pragma once

#include <span>
#include <vector>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// Has src/post/draw.py draw a picture, with a Python that has matplotlib. `words` are its
/// arguments after the two files, and `numbers` its data.
void draw(const Path& picture, const Names& words, std::span<const double> numbers);

/// Throws an InputError unless the name is a picture's.
void require_picture_name(const Path& picture);

}  // namespace hexflux
