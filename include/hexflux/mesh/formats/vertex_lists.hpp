#pragma once

#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux {

/// A list of vertices claims a face if it holds all the face's corners. That can happen by chance:
/// the list of a box's sides may hold all three corners of a triangle of the floor.
struct VertexClaim {
    enum class Evidence {
        none,
        smooth,  ///< The face continues the list's other faces with no crease.
        needed,  ///< The list has a vertex there that none of its other faces explains.
    };

    size_t list;
    Evidence evidence = Evidence::none;
};

/// Returns the claims on each outer face that a list names. The best evidence comes first and,
/// among equals, the shorter list.
std::map<size_t, std::vector<VertexClaim>> claims_of_vertex_lists(
    const FileCells& mesh, const OuterFaces& outer,
    const std::vector<std::vector<std::int64_t>>& lists);

}  // namespace hexflux
