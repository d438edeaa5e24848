#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// Mends the elements that were merged from a structured grid's cells, if any is folded.
///
/// An element's map takes its nodes as equally spaced, so it turns back where the grid's spacing
/// jumps. Nodes then slide along their grid lines toward equal spacing, and corners stay.
void unfold_merged_cells(FileCells& mesh);

}  // namespace hexflux
