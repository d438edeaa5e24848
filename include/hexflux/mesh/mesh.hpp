#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/mesh/motion.hpp"

namespace hexflux {

/// What lies beyond a face.
struct FaceLink {
    std::int64_t element = -1;    ///< The neighbour's index, or -1 at a boundary.
    std::int32_t rank = 0;        ///< The rank that holds the neighbour.
    std::int16_t boundary = -1;   ///< An index into Mesh::boundaries.
    std::int8_t face = 0;         ///< The neighbour's number for this face.
    std::int8_t orientation = 0;  ///< Takes this side's face points to the neighbour's.
    std::int16_t rotation = -1;   ///< An index into Mesh::rotations, or -1 if none applies.
    std::int8_t level = 0;        ///< The neighbour's level in multirate stepping.

    bool is_boundary() const { return element < 0; }
};

/// One rank's elements, which may be none.
struct Mesh {
    std::string file;
    std::string uuid;
    Lattice lattice;         ///< The numbering of an element's nodes, which are equispaced.
    std::int64_t total = 0;  ///< Elements on all ranks.
    Names boundaries;
    /// Each turns a vector of a neighbour into this side's frame. They are the same on every rank.
    std::vector<Rotation> rotations;
    /// These are for reports. A .pyfrm from PyFR or from an earlier release records none.
    PeriodicMotions motions;

    std::vector<std::int64_t> indices;  ///< Each element's place in the file, from 0, increasing.
    std::vector<std::int64_t> labels;   ///< Each element's number in the file, for messages.
    std::vector<Vec> nodes;
    std::vector<FaceLink> links;
    /// Each element's level in multirate stepping, from 0 for the shortest step; or none.
    std::vector<std::int8_t> levels;
    int level_count = 1;  ///< On all ranks.

    int level_of(size_t element) const { return levels.empty() ? 0 : levels[element]; }

    int dims() const { return lattice.dims; }
    int size() const { return static_cast<int>(indices.size()); }

    std::span<const Vec> nodes_of(size_t element) const {
        return std::span(nodes).subspan(element * lattice.points(), lattice.points());
    }

    const FaceLink& link(size_t element, int face) const {
        return links[element * lattice.faces() + face];
    }

    /// The index of the element beyond each inner face, in the order of `links`.
    std::vector<std::int64_t> neighbours() const {
        std::vector<std::int64_t> beyond;
        for (const FaceLink& link : links) {
            if (!link.is_boundary()) beyond.push_back(link.element);
        }
        return beyond;
    }

    /// The left side of an inner face has the lower face number or, in a tie, the lower index.
    bool is_left(size_t element, int face) const {
        const FaceLink& other = link(element, face);
        return std::pair(file_face_number(dims(), face), indices[element]) <
               std::pair(file_face_number(dims(), other.face), other.element);
    }
    /// This rank's number for the element with this index, which it must hold.
    int local(std::int64_t index) const {
        return static_cast<int>(std::lower_bound(indices.begin(), indices.end(), index) -
                                indices.begin());
    }

    /// The corners of a face, in the order of its points.
    std::array<Vec, 4> face_corners(size_t element, int face) const {
        const Lattice corners{dims(), 2};
        std::array<Vec, 4> result;
        for (int q = 0; q < corners.face_points(); ++q)
            result[q] = nodes_of(element)[lattice.face_corner(face, q)];
        return result;
    }
};

}  // namespace hexflux
