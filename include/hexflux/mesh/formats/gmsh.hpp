#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "hexflux/core/files.hpp"
#include "hexflux/mesh/cell_type.hpp"
#include "hexflux/mesh/motion.hpp"

namespace hexflux {

/// The contents of a Gmsh file, checked for form only.
struct GmshMesh {
    struct Cell {
        const CellType* type;
        std::int64_t label;  ///< Its number in the file.
        int group;  ///< Its physical tag, or 0. A cell is listed once for each of its groups.
        size_t first_node;
    };

    std::string file;
    std::vector<Vec> points;
    std::vector<Cell> cells;
    std::vector<std::int64_t> cell_nodes;                    ///< Indices into `points`.
    std::map<std::pair<int, int>, std::string> group_names;  ///< By dimension and tag.
    PeriodicAxes periodic_axes;  ///< From $PeriodicAxes, a section that `import` writes.

    std::span<const std::int64_t> nodes_of(const Cell& cell) const {
        return {cell_nodes.data() + cell.first_node, static_cast<size_t>(cell.type->nodes)};
    }
};

/// Reads versions 2 and 4.1, text or binary. Memory use is bounded by the content's size, whatever
/// counts it declares.
GmshMesh parse_gmsh(std::string_view content, const std::string& file);

/// Reads and parses a file, which may be compressed.
GmshMesh read_gmsh(const Path& path);

}  // namespace hexflux
