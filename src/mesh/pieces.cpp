#include "hexflux/mesh/pieces.hpp"

#include <map>
#include <numeric>

#include "hexflux/basis/lagrange.hpp"
#include "hexflux/basis/lattice.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

std::vector<Vec> nodes_of_leaf(const NodeSet& set, std::span<const Vec> nodes, const Leaf& leaf) {
    std::vector<Vec> result(nodes.begin(), nodes.end());
    const Lattice lattice{set.shape->dims, set.order + 1};
    for (int axis = 0; axis < lattice.dims; ++axis) {
        if (leaf.halvings[axis] == 0) continue;
        Points steps(lattice.n);
        std::iota(steps.begin(), steps.end(), 0);
        const LagrangeBasis basis(steps);
        const std::vector<Vec> whole = result;
        const int stride = lattice.stride(axis);
        for (int i = 0; i < lattice.n; ++i) {
            const double at =
                std::ldexp(1.0 * leaf.place[axis] * set.order + i, -leaf.halvings[axis]);
            const LagrangeBasis::Weights weights = basis(at);
            for (int q = 0; q < lattice.face_points(); ++q) {
                const int first = lattice.on_line(axis, q, 0);
                // Offsets from the nearest node keep that node, and any constant coordinate, exact.
                const Vec& origin = whole[first + std::lround(at) * stride];
                Vec offset;
                for (int m = 0; m < lattice.n; ++m)
                    offset += weights.values[m] * (whole[first + m * stride] - origin);
                result[first + i * stride] = origin + offset;
            }
        }
    }
    return result;
}

std::vector<Vec> nodes_of_piece(const NodeSet& face, std::span<const Vec> nodes,
                                std::array<std::int8_t, 2> halves) {
    return nodes_of_leaf(face, nodes,
                         {.halvings = {std::abs(halves[0]), std::abs(halves[1])},
                          .place = {halves[0] > 0 ? 1 : 0, halves[1] > 0 ? 1 : 0}});
}

std::array<Vec, 4> corners_of_piece(const Mesh& mesh, ElementFace side,
                                    std::array<std::int8_t, 2> halves) {
    if (mesh.pieces_of(side.element, side.face) == 1)
        return mesh.face_corners(side.element, side.face);
    const MeshPart& part = mesh.part_of(side.element);
    // Every piece asks, so each thread keeps its answers.
    thread_local std::map<std::array<int, 3>, std::vector<int>> face_nodes;
    std::vector<int>& on_face = face_nodes[{part.shape->number, part.order, side.face}];
    if (on_face.empty()) on_face = part.shape->face_nodes(part.order, side.face);
    std::vector<Vec> nodes(on_face.size());
    for (size_t i = 0; i < nodes.size(); ++i) nodes[i] = mesh.nodes_of(side.element)[on_face[i]];
    const Shape& face = mesh.face_shape(side);
    nodes = nodes_of_piece({&face, part.order}, nodes, halves);
    std::array<Vec, 4> corners;
    for (int q = 0; q < face.corner_count(); ++q)
        corners[q] = nodes[Lattice{face.dims, part.order + 1}.corner(q)];
    return corners;
}

void link_large_faces(const Communicator& comm, Mesh& slice) {
    std::vector<PlacedLink> links;
    for (int element = 0; element < slice.size(); ++element) {
        each_inner_link(slice, element, [&](ElementFace side, const FaceLink& link) {
            if (link.size != FaceLink::Size::larger) return;
            // The two directions of a rotation are neighbours in the list; see face_rotations().
            const int rotation = link.rotation < 0 ? -1 : link.rotation ^ 1;
            links.push_back({link.element,
                             link.face,
                             {.element = slice.indices[element],
                              .face = static_cast<std::int8_t>(side.face),
                              .rotation = static_cast<std::int16_t>(rotation),
                              .size = FaceLink::Size::smaller,
                              .halves = link.halves}});
        });
    }
    place_links(comm, slice, std::move(links));
}

void place_links(const Communicator& comm, Mesh& slice, std::vector<PlacedLink> links) {
    const Slices slices(slice.total, comm.size());
    int most_pieces = 1;
    std::vector<int> owners;
    owners.reserve(links.size());
    for (const PlacedLink& placed : links) {
        most_pieces = std::max(most_pieces, placed.link.pieces());
        owners.push_back(slices.owner(placed.element));
    }
    most_pieces = static_cast<int>(comm.max(most_pieces));
    if (most_pieces > 1) {
        std::vector<FaceLink> wider;
        wider.reserve(slice.links.size() * most_pieces);
        for (int element = 0; element < slice.size(); ++element) {
            const std::span<const FaceLink> first = slice.links_of(element);
            wider.insert(wider.end(), first.begin(), first.end());
            wider.resize(wider.size() + (most_pieces - 1) * first.size());
        }
        slice.links = std::move(wider);
        slice.links_per_face = most_pieces;
        slice.find_parts();
    }
    if (comm.size() > 1) links = Route(comm, owners).forward(links);
    for (auto& [element, face, link] : links) {
        if (!link.is_boundary()) link.rank = slices.owner(link.element);
        const int piece = link.size == FaceLink::Size::smaller ? piece_number(link) : 0;
        slice.links[slice.link_index(element - slices.begin(comm.rank()), face, piece)] = link;
    }
}

}  // namespace hexflux
