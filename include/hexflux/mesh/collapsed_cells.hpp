#pragma once

#include <set>

#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// Joins the ends of each edge that has no length, to within rounding. Between points that the file
/// states to be `on_axis`, an edge need only be far shorter than the one opposite.
void join_collapsed_edges(const FileCells& mesh, SamePoints& same,
                          const std::set<std::int64_t>& on_axis = {});

/// Gives each cell with collapsed edges the shape that it really has: a hexahedron on an axis
/// becomes a prism, for one. Faces with no area are dropped. A cell that is left with no usual
/// shape is refused.
void reshape_collapsed_cells(FileCells& mesh);

}  // namespace hexflux
