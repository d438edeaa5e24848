#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// A face's corners, in the order of its shape's. Entries beyond the last corner are zero.
using FaceCorners = std::array<Vec, 4>;

FaceCorners rotated(FaceCorners corners, const Rotation& rotation);

struct CornerMatch {
    int orientation;  ///< The one that fits best; see Shape::orientations.
    bool coincide;    ///< Whether it fits to within the rounding of a mesh file.
};

/// Compares two faces' corners, after translating one face's centre onto the other's.
CornerMatch match_corners(const Shape& face, const FaceCorners& own, const FaceCorners& other);

/// For each orientation of a face, the neighbour's number for each of its nodes.
std::vector<std::vector<int>> oriented_nodes(const NodeSet& face);

/// Whether two faces that are joined in this orientation have opposite outward normals, as
/// neighbours must. Half of the orientations do.
bool normals_oppose(const Shape::Face& face, const Shape::Face& other, int orientation);

/// Sets the ranks and orientations in the links of a mesh that is held in Slices. Refuses faces
/// that do not coincide, after their link's rotation and a translation, and elements that overlap.
void orient_faces(const Communicator& comm, Mesh& slice);

}  // namespace hexflux
