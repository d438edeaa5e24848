#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "hexflux/block/plan.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// Elements of the halo region have a neighbour on another rank, and so wait for its messages.
enum class Region { interior, halo };

/// Consecutive positions, or slots.
struct Run {
    int first = 0;
    int count = 0;
    int end() const { return first + count; }
};

struct ElementFace {
    int element;
    int face;
};

/// Names a block among those of all ranks.
struct BlockAddress {
    int rank = 0;
    int number = 0;

    auto operator<=>(const BlockAddress&) const = default;
};

/// Where a block's elements and faces lie on the device; kernels/common/layout.cl is the other
/// side. Elements go by their number in the rank's mesh.
///
/// Elements take positions: affine before curved and interior before halo, with each run padded to
/// whole teams. A slot holds each variable at each point of a face, in the orientation of the side
/// that owns it, and has one more row for the entropy filter.
struct Layout {
    static constexpr int kPadding = -1;
    static constexpr int kElsewhere = -1;  ///< The position of an element of another block.
    static constexpr int kNoSlot = -1;
    static constexpr int kRightSide = 1;  ///< The flags of an own link.
    static constexpr int kBoundary = 2;

    /// The slots of faces whose two sides cannot share one, because they are in different blocks or
    /// need an operator between them. A Coupling carries values between this block's `owned` slots
    /// and the peer's `lent` ones, which are in the same order, and likewise the other way.
    struct Port {
        BlockAddress peer;
        Run owned;
        Run lent;
    };

    /// An owned slot of a port.
    struct CoupledFace {
        ElementFace side;
        int slot;
    };

    Layout(const Mesh& mesh, const Problem& problem, const KernelPlan& plan, BlockAddress address);

    Lattice lattice;
    Equations equations;
    int lanes;
    int slot_rows;
    std::vector<int> elements;  ///< The block's, increasing.
    std::vector<int> element_at;
    std::vector<int> position_of;
    std::array<std::array<Run, 2>, 2> runs;  ///< By curvature, then by Region.

    std::vector<std::int32_t> links;  ///< Own and other, for each face of each position.
    int slots = 0;

    std::vector<Port> local_ports;   ///< To blocks of this rank, which may be this block.
    std::vector<Port> remote_ports;  ///< Their slots fill the two runs below.
    Run halo_owned;
    Run halo_lent;
    std::vector<CoupledFace> coupled_faces;  ///< In order of slot.

    /// Face i has the slot first_trace + i and, in viscous flow, 1 + dims that it owns.
    std::vector<ElementFace> boundary_faces;
    int first_trace = 0;
    int first_owned = 0;

    int positions() const { return static_cast<int>(element_at.size()); }
    std::vector<std::int32_t> positions_of(const std::vector<int>& elements) const;
    /// The element at a position or, for padding, the one before it.
    int last_element_up_to(int position) const {
        while (element_at[position] == kPadding) --position;
        return element_at[position];
    }
    int curved_start() const { return runs[1][0].first; }
    int variables() const { return equations.variables(); }
    int metrics() const { return lattice.dims * lattice.dims + 1; }
    size_t slot_size() const { return static_cast<size_t>(slot_rows) * lattice.face_points(); }
    /// The slots' values for each element, on average.
    double slot_words() const {
        return static_cast<double>(slots * slot_size()) / std::max(1, positions());
    }
    size_t register_size() const { return element_at.size() * variables() * lattice.points(); }
    size_t geometry_size() const;
    int owned_slot(int boundary_face) const {
        return first_owned + boundary_face * (1 + lattice.dims);
    }

    size_t link_index(int position, int face) const {
        return 2 * (static_cast<size_t>(position) * lattice.faces() + face);
    }
    int own_link(int position, int face) const { return links[link_index(position, face)]; }
    int other_link(int position, int face) const { return links[link_index(position, face) + 1]; }
    static int slot_of(int link) { return link >> 3; }
    static int flags_of(int link) { return link & 7; }
};

}  // namespace hexflux
