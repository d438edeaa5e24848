#pragma once

#include "size_field.hpp"
#include "triangulation.hpp"

namespace hexflux {

struct RemeshedSurface {
    Triangulation straight;
    /// For each triangle, the points of the given surface that are nearest to its lattice's nodes.
    std::vector<std::vector<Vec>> nodes;
};

/// Covers an oriented surface with well-shaped triangles of the wanted size, which keep its sharp
/// and open edges. The given facets may be slivers, as CAD programs write them; Gmsh folds those.
RemeshedSurface remeshed(const Triangulation& surface, const SizeField& sizes, int order);

}  // namespace hexflux
