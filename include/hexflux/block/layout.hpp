#pragma once

#include <algorithm>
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

/// Names a block among those of its kind, on all ranks.
struct BlockAddress {
    int rank = 0;
    int cut = 0;      ///< As in KernelPlan::cut_of().
    int highest = 1;  ///< The order of the whole problem, which may be above the block's.
    int frame = 0;    ///< Among the whole problem's `frames`.
    Frames frames = {};
};

/// The flux points on the largest face of any of the mesh's shapes.
int largest_face(const Problem& problem);

/// Whether a face is in the halo of this rank.
bool is_remote(const FaceLink& link, int rank);

/// How the two sides of an inner face, or of one piece of it, divide the work of its flux.
struct FaceRoles {
    /// `problem` gives the LDG weights, and `highest` is the whole problem's order.
    FaceRoles(const Mesh& mesh, const Problem& problem, int highest, ElementFace side,
              const FaceLink& link);

    bool is_mortar;
    /// This side finds the whole flux: it can hold the other's trace, or else has the finer level.
    bool takes_all;
    bool owns;   ///< It finds a share of the flux, and so owns a slot.
    bool lends;  ///< Its neighbour does, to which it then gives its trace.
};

/// Where a block's elements and faces lie on the device; kernels/common/layout.cl is the other
/// side. Elements go by their number in the rank's mesh.
///
/// Elements take positions: affine before curved, interior before halo, and finer levels before
/// coarser ones, each padded to whole teams. So the levels that are active at a tick are one range.
/// Their faces' links lead to the rank's Slots.
struct Layout {
    static constexpr int kPadding = -1;
    static constexpr int kElsewhere = -1;  ///< The position of an element of another block.
    static constexpr int kNoSlot = -1;
    static constexpr int kRightSide = 1;  ///< The flags of an own link.
    static constexpr int kBoundary = 2;
    static constexpr int kWholeFlux = 3;  ///< As FaceRoles::takes_all.

    /// `problem` is at the block's own order.
    Layout(const Mesh& mesh, const Problem& problem, const Shape& shape, const KernelPlan& plan,
           const BlockAddress& address);

    const Shape& shape;
    int order;
    int points;       ///< An element's solution points.
    int face_points;  ///< The length of a slot's rows. A smaller face leaves their ends unused.
    int variable_count;
    int area_size;  ///< As in Problem.
    int lanes;
    int slot_rows;
    /// The axis along which every curved element is extruded, or -1; see kernels/tensor/layout.cl.
    int extruded_axis = -1;
    std::vector<int> elements;  ///< The block's, increasing.
    std::vector<int> element_at;
    std::vector<int> position_of;
    std::array<std::array<Run, 2>, 2> runs;  ///< By curvature, then by Region.

    /// For each of those runs, how many of its positions are of each level or a finer one.
    std::array<std::array<std::vector<int>, 2>, 2> up_to_level;

    std::vector<std::int32_t> links;  ///< Own and other, for each face of each position.

    /// Face i has the slot first_trace + i and, in viscous flow, 1 + dims that it owns.
    std::vector<ElementFace> boundary_faces;
    std::vector<int> boundary_faces_up_to_level;
    int first_trace = 0;
    int first_owned = 0;

    int positions() const { return static_cast<int>(element_at.size()); }
    std::vector<std::int32_t> positions_of(const std::vector<int>& elements) const;
    /// The element at a position or, for padding, the one before it.
    int last_element_up_to(int position) const {
        while (element_at[position] == kPadding) --position;
        return element_at[position];
    }
    /// The part of a run whose levels are at most `coarsest`.
    Run active(int curved, Region region, int coarsest) const {
        const auto index = static_cast<size_t>(region);
        return {runs[curved][index].first, count_up_to(up_to_level[curved][index], coarsest)};
    }
    static int count_up_to(const std::vector<int>& counts, int coarsest) {
        return counts[std::min<size_t>(coarsest, counts.size() - 1)];
    }
    int curved_start() const { return runs[1][0].first; }
    int variables() const { return variable_count; }
    int metrics() const { return shape.dims * area_size + (shape.is_rational ? 2 : 1); }
    size_t slot_size() const { return static_cast<size_t>(slot_rows) * face_points; }
    /// About how many of the slots' values there are for each element.
    double slot_words() const {
        return 0.5 * shape.face_count() * static_cast<double>(slot_size());
    }
    /// The points at which a curved element's metrics are stored.
    int metric_points() const { return extruded_axis < 0 ? points : face_points; }
    size_t register_size() const { return element_at.size() * variables() * points; }
    /// The metrics' values, which follow the shape's operators in Fields::geometry.
    size_t geometry_size() const;
    int owned_slot(int boundary_face) const {
        return first_owned + boundary_face * (1 + shape.dims);
    }

    size_t link_index(int position, int face) const {
        return 2 * (static_cast<size_t>(position) * shape.face_count() + face);
    }
    int own_link(int position, int face) const { return links[link_index(position, face)]; }
    int other_link(int position, int face) const { return links[link_index(position, face) + 1]; }
    static int slot_of(int link) { return link >> 3; }
    static int flags_of(int link) { return link & 7; }
};

}  // namespace hexflux
