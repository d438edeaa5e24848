#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The bit of the orientation of a quadrilateral that swaps its axes; see Lattice::oriented().
inline constexpr int kSwapsAxes = 4;

/// Which of its large face's links this is. The first axis runs fastest.
inline int piece_number(const FaceLink& link) {
    return (link.halves[0] > 0 ? 1 : 0) + (link.halves[1] > 0 ? link.pieces() / 2 : 0);
}

/// Calls `visit(side, link)` for each of an element's links that has an element beyond it.
template <class Visit>
void each_inner_link(const Mesh& mesh, int element, Visit visit) {
    const std::span<const FaceLink> links = mesh.all_links_of(element);
    const int faces = static_cast<int>(links.size()) / mesh.links_per_face;
    for (int face = 0; face < faces; ++face) {
        for (size_t i = face; i < links.size() && !links[i].is_boundary(); i += faces)
            visit(ElementFace{element, face}, links[i]);
    }
}

/// The nodes of the part of a line, a quad or a hex that a leaf takes up, on the same map.
std::vector<Vec> nodes_of_leaf(const NodeSet& set, std::span<const Vec> nodes, const Leaf& leaf);

/// The nodes of the piece of a face that is at these FaceLink::halves, given the face's.
std::vector<Vec> nodes_of_piece(const NodeSet& face, std::span<const Vec> nodes,
                                std::array<std::int8_t, 2> halves);

/// The same as Mesh::face_corners(), except that a large face gives those of one piece.
std::array<Vec, 4> corners_of_piece(const Mesh& mesh, ElementFace side,
                                    std::array<std::int8_t, 2> halves);

/// A link, with the face that it belongs to.
struct PlacedLink {
    std::int64_t element;
    int face;
    FaceLink link;
};

/// Gives the large faces of a mesh in slices their links, from those of the small faces. The mesh
/// must have one link for each face so far. Collective.
void link_large_faces(const Communicator& comm, Mesh& slice);

/// Puts links into a mesh in slices, and makes room for the pieces of its faces. Any rank may give
/// any link. The mesh must have one link for each face so far. Collective.
void place_links(const Communicator& comm, Mesh& slice, std::vector<PlacedLink> links);

}  // namespace hexflux
