#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"
#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Turns the cells of a file's highest dimension into complete elements of one order, by shape and
/// then in the file's order. With `split`, each cell becomes one quad or hex for each of its
/// corners, on the same curved map.
NodalMesh assemble(const FileCells& cells, bool split);

}  // namespace hexflux
