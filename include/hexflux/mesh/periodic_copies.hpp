#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// Makes periodic groups of the sides that a file says were meshed alike, where they would
/// otherwise be left open: that is, if they are in no group, or in none that `conditioned` lists as
/// having a boundary condition. Also records the stated motion between any two groups.
void join_periodic_copies(FileCells& mesh, const std::optional<Names>& conditioned);

}  // namespace hexflux
