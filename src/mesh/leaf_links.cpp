#include "leaf_links.hpp"

#include <bit>

#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

/// A part of a face. Along each axis, the whole is 1, and the halves of n are 2n and 2n + 1.
using Patch = std::array<std::uint32_t, 2>;

Patch seen_from_beyond(Patch patch, int orientation) {
    for (const int axis : {0, 1}) {
        if ((orientation >> axis & 1) != 0) patch[axis] ^= std::bit_floor(patch[axis]) - 1;
    }
    if ((orientation & kSwapsAxes) != 0) std::swap(patch[0], patch[1]);
    return patch;
}

/// A face of a root, or a cut through it at some depth beyond that face.
struct RootPlane {
    std::int64_t root;
    std::int32_t face;
    std::int32_t depth;

    auto operator<=>(const RootPlane&) const = default;
};

/// Where two roots meet, the plane is the face of the larger or else the earlier, which is `home`.
struct LeafFace {
    RootPlane plane;
    Patch patch;  ///< In the coordinates of the home side.
    std::int64_t element;
    std::int16_t rotation;
    std::int8_t face;
    std::int8_t orientation;
    bool is_home;
};

Patch patch_of(const Leaf& leaf, int face, int dims) {
    Patch patch{1, 1};
    for (int axis = 0; axis < dims - 1; ++axis) {
        const int along = axis_in_element(face, axis);
        patch[axis] = (1U << leaf.halvings[along]) + leaf.place[along];
    }
    return patch;
}

LeafFace on_root_face(LeafFace own, const FaceLink& link) {
    own.rotation = link.rotation;
    own.orientation = link.orientation;
    const RootPlane beyond{link.element, link.face, 0};
    own.is_home = link.hangs() ? link.size == FaceLink::Size::smaller : own.plane < beyond;
    if (own.is_home) return own;
    own.plane = beyond;
    own.patch = seen_from_beyond(own.patch, link.orientation);
    for (const int axis : {0, 1}) {
        if (link.halves[axis] != 0)
            own.patch[axis] += std::bit_floor(own.patch[axis]) * (link.halves[axis] > 0 ? 2 : 1);
    }
    return own;
}

PlacedLink link_between(const LeafFace& from, const LeafFace& to, FaceLink::Size size,
                        std::array<std::int8_t, 2> halves) {
    return {from.element,
            from.face,
            {.element = to.element,
             .face = to.face,
             .orientation = from.orientation,
             .rotation = from.rotation,
             .size = size,
             .halves = halves}};
}

std::array<std::int8_t, 2> halves_within(const LeafFace& large, const LeafFace& small) {
    const int orientation = large.is_home ? 0 : small.orientation;
    const Patch whole = seen_from_beyond(large.patch, orientation);
    const Patch piece = seen_from_beyond(small.patch, orientation);
    std::array<std::int8_t, 2> halves{};
    for (const int axis : {0, 1}) {
        if (piece[axis] != whole[axis]) halves[axis] = piece[axis] % 2 == 0 ? -1 : 1;
    }
    return halves;
}

auto place_in_plane(const LeafFace& face) {
    return std::pair(face.patch, face.is_home);
}

/// Joins the faces in one plane, which are sorted. Returns whether each was joined just once.
bool join_in_plane(std::span<const LeafFace> faces, std::vector<PlacedLink>& links) {
    using enum FaceLink::Size;
    std::vector<int> uses(faces.size());
    for (size_t own = 0; own < faces.size(); ++own) {
        const LeafFace& face = faces[own];
        // Each bit of `split` halves an axis. The side that has the whole face makes the links.
        for (unsigned split = 0; split < 4 && uses[own] == 0; ++split) {
            std::vector<const LeafFace*> pieces;
            for (unsigned upper = 0; upper < 4; ++upper) {
                if ((upper & ~split) != 0) continue;
                const std::pair wanted(Patch{(face.patch[0] << (split & 1)) + (upper & 1),
                                             (face.patch[1] << (split >> 1)) + (upper >> 1)},
                                       !face.is_home);
                const auto found = std::ranges::lower_bound(faces, wanted, {}, place_in_plane);
                if (found == faces.end() || place_in_plane(*found) != wanted) break;
                pieces.push_back(&*found);
            }
            if (pieces.size() != size_t{1} << std::popcount(split)) continue;
            ++uses[own];
            for (const LeafFace* piece : pieces) {
                ++uses[piece - faces.data()];
                const auto halves = halves_within(face, *piece);
                links.push_back(link_between(face, *piece, split == 0 ? same : smaller, halves));
                links.push_back(link_between(*piece, face, split == 0 ? same : larger, halves));
            }
        }
    }
    return std::ranges::count(uses, 1) == std::ssize(uses);
}

}  // namespace

std::vector<PlacedLink> links_of_leaves(const Communicator& comm, const Mesh& roots,
                                        std::span<const Leaf> leaves, std::int64_t first) {
    const Slices slices(roots.total, comm.size());
    const std::int64_t first_root = slices.begin(comm.rank());
    std::vector<PlacedLink> links;
    std::vector<LeafFace> faces;
    std::vector<int> owners;
    faces.reserve(leaves.size() * 2 * roots.dims());
    for (std::int64_t element = first; const Leaf& leaf : leaves) {
        const std::span<const FaceLink> beyond = roots.links_of(leaf.root - first_root);
        for (int face = 0; face < std::ssize(beyond); ++face) {
            LeafFace own{.plane = {leaf.root, face, 0},
                         .patch = patch_of(leaf, face, roots.dims()),
                         .element = element,
                         .rotation = -1,
                         .face = static_cast<std::int8_t>(face),
                         .orientation = 0,
                         .is_home = face % 2 == 0};
            const int axis = face / 2;
            const int depth = (leaf.place[axis] + face % 2)
                              << (kMostHalvings - leaf.halvings[axis]);
            if (depth % (1 << kMostHalvings) != 0) {
                own.plane = {leaf.root, 2 * axis, depth};
            } else if (beyond[face].is_boundary()) {
                links.push_back({element, face, {.boundary = beyond[face].boundary}});
                continue;
            } else {
                own = on_root_face(own, beyond[face]);
            }
            faces.push_back(own);
            owners.push_back(slices.owner(own.plane.root));
        }
        ++element;
    }
    if (comm.size() > 1) faces = Route(comm, owners).forward(faces);
    std::ranges::sort(faces, [](const LeafFace& a, const LeafFace& b) {
        return std::tie(a.plane, a.patch, a.is_home) < std::tie(b.plane, b.patch, b.is_home);
    });
    links.reserve(links.size() + faces.size());
    comm.together([&] {
        for (auto begin = faces.begin(); begin != faces.end();) {
            const RootPlane& plane = begin->plane;
            const auto end = std::find_if(
                begin, faces.end(), [&](const LeafFace& face) { return face.plane != plane; });
            if (!join_in_plane({begin, end}, links)) {
                throw InputError(
                    "{}: the refinement of element {} has faces that do not meet one to one, one "
                    "to two or one to four",
                    roots.file, roots.labels[plane.root - first_root]);
            }
            begin = end;
        }
    });
    return links;
}

}  // namespace hexflux
