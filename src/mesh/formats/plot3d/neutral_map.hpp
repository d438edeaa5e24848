#pragma once

#include "blocks.hpp"
#include "hexflux/mesh/formats/plot3d.hpp"

namespace hexflux::plot3d {

/// A part of a block's side.
struct Range {
    size_t block;
    bool is_low_side;
    std::vector<std::int64_t> indices;  ///< The first point's, and then the last one's, from 1.
};

/// One row of a Neutral Map File: a boundary, or a connection if it has two ranges.
struct MapEntry {
    std::string type;  ///< In lower case.
    size_t line;
    std::vector<Range> ranges;
};

/// A 2D grid may have the map of its extrusion by one cell, whose two planes are then left out.
std::vector<MapEntry> read_neutral_map(const NeutralMapText& map,
                                       const std::vector<GridBlock>& blocks);

}  // namespace hexflux::plot3d
