#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "hexflux/core/vec.hpp"

namespace hexflux::plot3d {

struct GridBlock {
    std::vector<std::int64_t> sizes;  ///< The number of points along each of two or three indices.
    std::vector<Vec> points;          ///< With the first index fastest.
};

/// Reads a grid in whichever of Plot3D's forms fits its length.
std::vector<GridBlock> read_blocks(std::string_view content, const std::string& file);

}  // namespace hexflux::plot3d
