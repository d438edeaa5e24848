#pragma once

#include <algorithm>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/problem.hpp"
#include "hexflux/solver/plan.hpp"

namespace hexflux {

/// Halo elements have a neighbour on another rank.
enum class Region { interior, halo };

struct Run {
    int first = 0;
    int count = 0;
    int end() const { return first + count; }
};

struct ElementFace {
    int element;
    int face;
};

/// Where a rank's elements and faces lie on its device. kernels/common/layout.cl is the other side.
///
/// Elements take positions: affine before curved, interior before halo, each run padded to whole
/// launch units. A slot holds a value of each variable at each point of a face, in the orientation
/// of the side that owns it, and one more row of them for the entropy filter.
struct Layout {
    static constexpr int kPadding = -1;
    static constexpr int kNoSlot = -1;
    static constexpr int kRightSide = 1;  ///< Flags of an own link.
    static constexpr int kBoundary = 2;

    /// Slots that mirror each other on two ranks: one's `owned` are the other's `lent`.
    struct Neighbour {
        int rank;
        Run owned;
        Run lent;
    };

    struct Boundary {
        std::vector<ElementFace> faces;
        int first_trace = 0;
        int first_owned = 0;  ///< Of 1 + dims for each face, in viscous flow.
    };

    Layout(const Mesh& mesh, const Problem& problem, const KernelPlan& plan, int rank);

    Lattice lattice;
    int lanes;
    int slot_rows;
    std::vector<int> element_at;
    std::vector<int> position_of;
    std::array<std::array<Run, 2>, 2> runs;  ///< By curvature, then by Region.

    std::vector<std::int32_t> links;  ///< Own and other, for each face of each position.
    int slots = 0;
    std::vector<Neighbour> neighbours;
    Run halo_owned;
    Run halo_lent;
    std::vector<Boundary> boundaries;

    int positions() const { return static_cast<int>(element_at.size()); }
    std::vector<std::int32_t> positions_of(const std::vector<int>& elements) const;
    /// The element at a position or, for padding, the one before it.
    int last_element_up_to(int position) const {
        while (element_at[position] == kPadding) --position;
        return element_at[position];
    }
    int curved_start() const { return runs[1][0].first; }
    int variables() const { return lattice.dims + 2; }
    int metrics() const { return lattice.dims * lattice.dims + 1; }
    size_t slot_size() const { return static_cast<size_t>(slot_rows) * lattice.face_points(); }
    /// An element's share of the slots' values.
    double slot_words() const {
        return static_cast<double>(slots * slot_size()) / std::max(1, positions());
    }
    size_t register_size() const { return element_at.size() * variables() * lattice.points(); }
    size_t geometry_size() const;

    size_t link_index(int position, int face) const {
        return 2 * (static_cast<size_t>(position) * lattice.faces() + face);
    }
    int own_link(int position, int face) const { return links[link_index(position, face)]; }
    int other_link(int position, int face) const { return links[link_index(position, face) + 1]; }
    static int slot_of(int link) { return link >> 3; }
    static int flags_of(int link) { return link & 7; }
};

}  // namespace hexflux
