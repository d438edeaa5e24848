#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "hexflux/basis/shape.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/mesh/stated_groups.hpp"

namespace hexflux {

/// The corner nodes of a face, sorted, and padded with -1 to four entries.
using FaceKey = std::array<std::int64_t, 4>;

FaceKey face_key(std::span<const std::int64_t> corners);

/// The corner that is nearest to a position. Corners index `points`, and a FaceKey's -1 is ignored.
std::int64_t nearest_corner(std::span<const Vec> points, std::span<const std::int64_t> corners,
                            const Vec& to);

/// A whole mesh on one process, as elements over shared points. The elements are in the order of
/// Mesh's indices. Their faces are numbered in the same order, each element's in turn.
struct NodalMesh {
    /// The elements of one shape.
    struct Part : NodeSet {
        std::int64_t first = 0;
        std::int64_t count = 0;
        std::int64_t first_node = 0;
        std::int64_t first_face = 0;
        std::vector<int> corner_nodes = {};

        std::int64_t end() const { return first + count; }
        std::int64_t end_node() const { return first_node + count * nodes(); }
        std::int64_t end_face() const { return first_face + count * shape->face_count(); }
    };

    /// One face of one element.
    struct Side {
        std::int64_t element;
        int face;
    };

    struct NamedFace {
        FaceKey key;
        int group;
    };

    std::string file;
    std::vector<Part> parts;  ///< In alphabetical order. All have one order, and none is empty.
    std::vector<Vec> points;
    /// Each element's in turn, as Shape::lattice() has them.
    std::vector<std::int64_t> element_nodes;
    std::vector<std::int64_t> labels;  ///< Each element's number in the file.
    Names groups;                      ///< The names of the groups of faces, in lower case.
    std::vector<NamedFace> named_faces;
    PeriodicAxes periodic_axes;
    StatedGroups stated = {};
    /// The `originals` of each FileCells::PeriodicCopy.
    std::vector<std::map<std::int64_t, std::int64_t>> periodic_copies = {};

    int dims() const { return parts.front().shape->dims; }
    int order() const { return parts.front().order; }
    std::int64_t size() const { return std::ssize(labels); }
    std::int64_t face_count() const { return parts.back().end_face(); }

    /// Makes a part of the elements that were appended since the last one, if there are any.
    void close_part(const NodeSet& set);

    const Part& part_of(std::int64_t element) const {
        return *std::ranges::find_if(parts, [&](const Part& part) { return element < part.end(); });
    }

    std::span<const std::int64_t> nodes_of(std::int64_t element) const;
    std::vector<Vec> positions_of(std::int64_t element) const;
    /// Renumbers an element's nodes, so that its node i is the one that was `from[i]`.
    void renumber(std::int64_t element, const std::vector<int>& from);
    /// Shape::face_nodes() for each face of each of the mesh's shapes.
    PerShape<std::vector<std::vector<int>>> face_nodes() const;

    Side side_of(std::int64_t face) const;
    std::int64_t face_of(const Side& side) const;

    FaceKey key_of(std::int64_t element, int face) const;
    FaceKey key_of(std::int64_t face) const;
    Vec centre_of(const FaceKey& key) const;

    /// Returns the group's index, adding it if it is new.
    int group_named(const std::string& name);

    /// Adds these axes to those from the file, and replaces any of the same name.
    void set_periodic_axes(const PeriodicAxes& axes);
};

/// Such as "the face of element 7 at (0, 1)".
std::string describe_face(const NodalMesh& mesh, std::int64_t face);

/// Mirrors the numbering of left-handed elements, and refuses tangled ones.
void make_right_handed(NodalMesh& mesh);

/// A 3D mesh of `layers` layers from z = 0 to `length`, periodic in z. Quadrilaterals become
/// hexahedra, and triangles prisms.
NodalMesh extruded(const NodalMesh& plane, int layers, double length);

}  // namespace hexflux
