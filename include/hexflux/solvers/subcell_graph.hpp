#pragma once

#include "hexflux/block/blocks.hpp"
#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/reference/per_kind.hpp"
#include "hexflux/solvers/subcells.hpp"

namespace hexflux {

/// The subcells of a rank's elements as the nodes of one graph, in the tables of
/// kernels/solvers/subcells.cl. Nodes are joined in lines, which follow FaceLink::in_line from one
/// element to the next. Lines, colours and the order of a node's edges depend on the mesh alone.
struct SubcellGraph {
    /// Collective. `pack` is the number of lines that are stored side by side.
    SubcellGraph(Blocks& blocks, const PerKind<Subcells>& subcells, int pack);

    int pack;
    ElementOffsets points;
    std::vector<std::int32_t> node_of;  ///< At `points`.

    std::vector<std::int32_t> colour_starts;  ///< In packs. Every rank has the same colours.
    std::vector<std::int32_t> pack_starts;    ///< In rows.
    std::vector<std::int32_t> row_starts;     ///< In slots.
    std::vector<std::int32_t> neighbours;
    std::vector<double> edges;

    /// Copies of other ranks' nodes follow this rank's own. Route::backward() takes the values at
    /// the `exported` nodes to those copies.
    std::optional<Route> route;
    std::vector<std::int32_t> exported;
    int imported = 0;

    int rows() const { return pack_starts.back(); }
    int own_nodes() const { return rows() * pack; }
};

}  // namespace hexflux
