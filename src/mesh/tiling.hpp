#pragma once

#include "hexflux/mesh/hanging_nodes.hpp"
#include "hexflux/mesh/periodic_side.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {

/// The geometry of some faces that have no neighbour.
struct OpenSide {
    OpenSide(const NodalMesh& mesh, std::vector<std::int64_t> of_faces);

    size_t size() const { return faces.size(); }
    std::span<const Vec> corners_of(size_t face) const {
        return std::span(faces[face].corners).first(faces[face].shape().corner_count());
    }
    /// The greatest distance of some points from a face's plane.
    double height_of(size_t face, std::span<const Vec> points) const;

    int order;
    std::vector<std::int64_t> numbers;  ///< As in NodalMesh.
    PeriodicSide faces;
    std::vector<Vec> normals;
    std::vector<double> thicknesses;  ///< Of each face's element, normal to the face.
};

/// The faces that cover another: just one, or its halves, or its quarters.
struct Tiling {
    struct Tile {
        size_t face;
        std::array<std::int8_t, 2> halves;
        int orientation;  ///< From the tile to its piece.
    };

    std::vector<Tile> tiles;
    std::vector<PointPair> corners = {};  ///< Each of the covered face's, and the tiles' there.
    bool corners_meet = true;             ///< To within the rounding of a mesh file.
    bool is_flush = true;                 ///< No node is farther than that off the covered face.
};

/// Finds tilings among some of a side's faces. The side must outlive it.
class Tiler {
public:
    Tiler(const OpenSide& side, std::vector<size_t> candidates);

    /// The tiling of a face of `other` once that is moved, which has no tiles if there is none.
    /// Nodes may be off their places by a tenth of an element, as on a stretched or curved grid.
    Tiling tiling_of(const OpenSide& other, size_t face, const Motion& motion) const;

private:
    struct Piece;

    bool add_tile(const Piece& piece, Tiling& tiling) const;
    bool fits(const Piece& piece, size_t face, int orientation) const;

    const OpenSide& side_;
    std::vector<size_t> candidates_;
    PointTree centres_;
    PerShape<std::vector<int>> corner_nodes_;
    PerShape<std::vector<std::vector<int>>> oriented_nodes_;
};

/// The FaceLink::halves of the pieces, for each way in which a face may be divided. The first is
/// the whole face.
std::span<const std::vector<std::array<std::int8_t, 2>>> divisions_of(const Shape& face);

}  // namespace hexflux
