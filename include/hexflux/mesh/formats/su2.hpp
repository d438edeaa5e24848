#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

bool is_su2_mesh(std::string_view content);

/// Reads a .su2 file of one zone. Its markers become groups.
FileCells parse_su2(std::string_view content, const std::string& file);

}  // namespace hexflux
