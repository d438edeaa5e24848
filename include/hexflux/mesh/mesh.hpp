#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "hexflux/basis/element_extent.hpp"
#include "hexflux/basis/shape.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/core/zone.hpp"
#include "hexflux/mesh/boundary_role.hpp"
#include "hexflux/mesh/motion.hpp"
#include "hexflux/mesh/zone_labels.hpp"

namespace hexflux {

/// What lies beyond a face or, if smaller faces hang on it, beyond one piece of it.
struct FaceLink {
    enum class Size : std::int8_t { same, larger, smaller };

    std::int64_t element = -1;    ///< The neighbour's index, or -1 at a boundary.
    std::int32_t rank = 0;        ///< The rank that holds the neighbour.
    std::int16_t boundary = -1;   ///< An index into Mesh::boundaries.
    std::int8_t face = 0;         ///< The neighbour's number for this face.
    std::int8_t orientation = 0;  ///< Takes this side's face points to the neighbour's.
    std::int16_t rotation = -1;   ///< An index into Mesh::rotations, or -1 if none applies.
    std::int8_t level = 0;        ///< The neighbour's level in multirate stepping.
    bool is_sent = false;         ///< Whether it uses the halo even within one rank.
    /// 1 if the neighbour is next toward the thin end of a stack of elements, and -1 if it is next
    /// toward the other end; see find_lines().
    std::int8_t toward_wall = 0;
    bool in_line = false;    ///< The preconditioner's lines cross this face.
    std::int8_t order = 0;   ///< The neighbour's, if the mesh has orders.
    Size size = Size::same;  ///< Of the neighbour's face, beside this one.
    /// Where the smaller face lies along each of the larger face's own axes: in its lower half
    /// (-1), in its upper half (1) or along all of it (0). Both sides have the same values, and
    /// `orientation` is between the smaller face and that piece.
    std::array<std::int8_t, 2> halves = {};

    /// This holds for a link that is not in use too, whose `boundary` is -1.
    bool is_boundary() const { return element < 0; }
    bool hangs() const { return size != Size::same; }
    /// How many links the larger face has.
    int pieces() const { return (halves[0] != 0 ? 2 : 1) * (halves[1] != 0 ? 2 : 1); }
    /// The neighbour's coordinates of a point of this side's face, whose shape is `face`.
    Vec beyond(const Shape& face, Vec point) const;
};

/// Where an element of a refined mesh lies in an element of the user's mesh, which is its root.
struct Leaf {
    std::int64_t root = 0;
    /// Along each reference axis, it is number `place` of 2^`halvings` equal parts.
    std::array<std::int32_t, 3> halvings = {};
    std::array<std::int32_t, 3> place = {};

    bool operator==(const Leaf&) const = default;
};

/// The elements that have one block's kernels.
struct ElementKind {
    const Shape* shape;
    int order;

    int points() const { return shape->size(order); }
    bool operator==(const ElementKind&) const = default;
};

struct ElementFace {
    int element;
    int face;
};

/// A mesh's elements of one shape.
struct MeshPart : NodeSet {
    std::int64_t first_index = 0;
    std::int64_t total = 0;  ///< On all ranks; at least 1.
    /// How many of them have each order of the solution, if the mesh has orders.
    std::vector<std::int64_t> of_order = {};

    // These locate this rank's elements of the shape. Mesh::find_parts() sets them.
    int first = 0;
    int count = 0;
    size_t first_node = 0;
    size_t first_link = 0;
    std::array<int, 8> corner_nodes = {};  ///< Shape::corner_nodes(), kept for speed.

    int end() const { return first + count; }
};

/// One rank's elements, which may be none.
///
/// The whole mesh's elements are indexed from 0, by shape in alphabetical order and then in the
/// file's order. A rank numbers its own in the same order, so those of one shape are consecutive.
struct Mesh {
    std::string file;
    std::string uuid;
    std::vector<MeshPart> parts;  ///< Every shape of the whole mesh, even if this rank has none.
    std::int64_t total = 0;       ///< Elements on all ranks.
    Names boundaries;
    BoundaryRoles roles = {};  ///< Of those boundaries that have one.
    std::optional<ReferenceChord> chord = {};
    /// Each rotates a neighbour's vectors into this side's frame. All ranks have the same list.
    std::vector<Rotation> rotations;
    /// The periodic pairs' motions. A .pyfrm from PyFR or from an earlier release records none.
    PeriodicMotions motions;
    ZoneLabels zone_labels = {};
    std::vector<Zone> zones = {};  ///< In the order of `zone_labels`; see survey_zones().
    /// How far each zone has been moved from where it was meshed, for results at a time; or none.
    std::vector<Motion> placements = {};

    /// A mesh of PyFR 1 or 2.0 is stored in partitions, by which its snapshots number elements.
    struct EarlyPartition {
        int shape_number;
        int partition;
        std::int64_t first;  ///< Among the elements of its shape.
    };
    std::vector<EarlyPartition> early_partitions = {};

    std::vector<std::int64_t> indices;  ///< Each element's index in the whole mesh, increasing.
    std::vector<std::int64_t> labels;   ///< Each element's number in the file, for messages.
    std::vector<Vec> nodes;             ///< Each element's in turn, as Shape::lattice() has them.
    /// Each element's in turn: one for each of its faces, and that `links_per_face` times over.
    /// Only a face with several pieces uses more than its first.
    std::vector<FaceLink> links;
    int links_per_face = 1;  ///< The most pieces that a face has, on any rank.
    /// Each element's order of the solution, where they may be below the problem's; see
    /// set_orders().
    std::vector<std::int8_t> orders = {};
    /// Each element's place in the user's mesh, whose file and uuid a refined mesh keeps.
    std::vector<Leaf> leaves = {};
    bool is_refined = false;  ///< Otherwise there are no leaves, on any rank.
    /// Each element's level in multirate stepping, from 0 for the shortest step; or none.
    std::vector<std::int8_t> levels;
    int level_count = 1;  ///< On all ranks.

    /// For a turbulence model: each point's distance to the nearest no-slip wall that moves with
    /// its zone. It is thread-safe.
    std::function<std::vector<double>(int zone, std::span<const Vec>)> wall_distances = {};
    /// Whether a stacked element is the left side of its face toward the wall, as it is at the wall
    /// itself. LDG converges slowly in a boundary layer whose sides are mixed or reversed.
    bool sides_face_walls = false;

    int zone_of(size_t element) const {
        return zone_labels.names.size() > 1 ? zone_labels.zone_of(labels[element]) : 0;
    }
    int level_of(size_t element) const { return levels.empty() ? 0 : levels[element]; }

    bool has_orders() const { return !parts.front().of_order.empty(); }
    bool has_hanging_faces() const { return links_per_face > 1; }
    bool has_mortars() const { return has_orders() || has_hanging_faces(); }
    /// These take the problem's order, which no element exceeds, and which all have unless the mesh
    /// has orders.
    int order_of(size_t element, int highest) const {
        return orders.empty() ? highest : std::min<int>(orders[element], highest);
    }
    ElementKind kind_of(size_t element, int highest) const {
        return {&shape_of(element), order_of(element, highest)};
    }
    /// Those of all ranks, by shape and then by order.
    std::vector<ElementKind> kinds(int highest) const;
    std::int64_t total_of(const ElementKind& kind, int highest) const;
    int order_beyond(const FaceLink& link, int highest) const {
        return has_orders() ? std::min<int>(link.order, highest) : highest;
    }
    /// A mortar joins unlike sides. This is 1 if the element's side can hold the other's trace, as
    /// it has the smaller face or else the higher order, -1 for the other side, and otherwise 0.
    int mortar_side(size_t element, const FaceLink& link, int highest) const;

    int dims() const { return parts.front().shape->dims; }
    int size() const { return static_cast<int>(indices.size()); }
    Shapes shapes() const;
    std::vector<int> all_elements() const;

    /// Updates `parts`. Call it after any change to `indices`.
    void find_parts();

    const MeshPart& part_of(size_t element) const {
        return *std::ranges::find_if(
            parts, [&](const MeshPart& part) { return static_cast<int>(element) < part.end(); });
    }

    /// The part that holds this index, which may be of an element on another rank.
    const MeshPart& part_with_index(std::int64_t index) const {
        return *std::ranges::find_if(
            parts, [&](const MeshPart& part) { return index < part.first_index + part.total; });
    }

    const MeshPart& part(const Shape& shape) const {
        return *std::ranges::find(parts, &shape, &MeshPart::shape);
    }

    const Shape& shape_of(size_t element) const { return *part_of(element).shape; }

    /// What `make` returns for each MeshPart.
    template <class Make>
    auto per_shape(Make make) const {
        PerShape<decltype(make(parts.front()))> values;
        for (const MeshPart& part : parts) values.emplace(*part.shape, make(part));
        return values;
    }

    std::span<const Vec> nodes_of(size_t element) const {
        const MeshPart& part = part_of(element);
        const size_t count = part.nodes();
        return std::span(nodes).subspan(part.first_node + (element - part.first) * count, count);
    }

    size_t link_index(size_t element, int face, int piece = 0) const {
        const MeshPart& part = part_of(element);
        return part.first_link +
               ((element - part.first) * links_per_face + piece) * part.shape->faces.size() + face;
    }

    const FaceLink& link(size_t element, int face, int piece = 0) const {
        return links[link_index(element, face, piece)];
    }

    /// How many links a face uses.
    int pieces_of(size_t element, int face) const {
        const FaceLink& first = link(element, face);
        return first.size == FaceLink::Size::smaller ? first.pieces() : 1;
    }

    /// The first link of each face.
    std::span<const FaceLink> links_of(size_t element) const {
        return std::span(links).subspan(link_index(element, 0), shape_of(element).faces.size());
    }

    /// These include the other pieces' links, and those that are not in use.
    std::span<const FaceLink> all_links_of(size_t element) const {
        return std::span(links).subspan(link_index(element, 0),
                                        links_per_face * shape_of(element).faces.size());
    }

    const Shape& face_shape(ElementFace side) const {
        return *shape_of(side.element).faces[side.face].shape;
    }

    /// The faces on the boundary with this number, in the order of `links`.
    std::vector<ElementFace> faces_on(int boundary) const;

    /// The link of the piece of a face that holds a point, in the face's own coordinates.
    const FaceLink& link_at(ElementFace side, const Vec& point) const;

    /// The index of the element beyond each inner face or piece, in the order of `links`.
    std::vector<std::int64_t> neighbours() const;

    /// The left side of an inner face has the earlier shape, then the lower face number in mesh
    /// files, and then the lower index.
    bool is_left(size_t element, int face) const;

    /// This rank's number for the element with this index, which it must hold.
    int local(std::int64_t index) const {
        return static_cast<int>(std::lower_bound(indices.begin(), indices.end(), index) -
                                indices.begin());
    }

    /// A face's corners, in the order of its shape's. Entries beyond the last corner are zero.
    std::array<Vec, 4> face_corners(size_t element, int face) const;
    /// The lengths of an element's edges, taken as straight lines between its corners.
    std::vector<double> edge_lengths(size_t element) const;
    ElementExtent extent(size_t element, int face) const;

    /// The number of solution points on all ranks, given the problem's order.
    std::int64_t total_points(int highest) const;
};

}  // namespace hexflux
