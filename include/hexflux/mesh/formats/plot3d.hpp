#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// The text of a grid's Neutral Map File, which gives its boundaries and its connections.
struct NeutralMapText {
    std::string file;
    std::string content;
};

/// Whether the content starts with the sizes of Plot3D blocks, as text or in binary.
bool is_plot3d_grid(std::string_view content);

/// Reads a grid's blocks, and joins those that meet. A side that the map does not name is called
/// like block1-jmin. `coarsen` is as in ReadOptions.
FileCells parse_plot3d(std::string_view content, const std::string& file, int coarsen,
                       const std::optional<NeutralMapText>& map);

}  // namespace hexflux
