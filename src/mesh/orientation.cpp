#include "hexflux/mesh/orientation.hpp"

#include <algorithm>
#include <limits>

#include "hexflux/core/cores.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/mesh/pieces.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Corners coincide if they are within this fraction of the shorter edge at the first corner.
constexpr double kCornerTolerance = 2e-2;

/// The description of a face that its element sends to the neighbour.
struct FaceView {
    std::int64_t to_element;
    std::int64_t from_element;
    std::int8_t to_face;
    std::int8_t from_face;
    std::int8_t to_piece;
    std::array<std::int8_t, 2> halves;
    std::int64_t label;
    FaceCorners corners;
};

void orient(Mesh& mesh, int element, const FaceView& other) {
    const Shape::Face& face = mesh.shape_of(element).faces[other.to_face];
    const FaceCorners own = corners_of_piece(mesh, {element, other.to_face}, other.halves);
    const auto refuse = [&](std::string_view fault) {
        const Vec middle = centre(std::span(own).first(face.corners.size()));
        throw InputError("{}: elements {} and {} {} at {}", mesh.file, mesh.labels[element],
                         other.label, fault, format_position(middle, mesh.dims()));
    };

    const int piece = std::min<int>(other.to_piece, mesh.pieces_of(element, other.to_face) - 1);
    FaceLink& link = mesh.links[mesh.link_index(element, other.to_face, piece)];
    if (link.element != other.from_element || link.face != other.from_face ||
        link.halves != other.halves)
        refuse("disagree about being neighbours");
    const Shape::Face& other_face = mesh.part_with_index(link.element).shape->faces[link.face];
    if (face.shape != other_face.shape) refuse("join a triangle to a quadrilateral");
    const bool rotates = link.rotation >= 0;
    const auto [orientation, coincide] = match_corners(
        *face.shape, own,
        rotates ? rotated(other.corners, mesh.rotations[link.rotation]) : other.corners);
    link.orientation = static_cast<std::int8_t>(orientation);
    if (!coincide) {
        refuse(rotates ? "have periodic faces that their rotation does not take onto each other,"
                       : "have periodic faces that no translation takes onto each other,");
    }
    if (!normals_oppose(face, other_face, orientation))
        refuse("are tangled: they lie on the same side of their face");
}

}  // namespace

FaceCorners rotated(FaceCorners corners, const Rotation& rotation) {
    for (Vec& corner : corners) corner = rotation(corner);
    return corners;
}

CornerMatch match_corners(const Shape& face, const FaceCorners& own, const FaceCorners& other) {
    const int count = face.corner_count();
    const Vec shift = centre(std::span(other).first(count)) - centre(std::span(own).first(count));
    int best = 0;
    double least_miss = std::numeric_limits<double>::infinity();
    for (int orientation = 0; orientation < std::ssize(face.orientations); ++orientation) {
        double miss = 0;
        for (int q = 0; q < count && miss < least_miss; ++q) {
            const Vec gap = own[q] + shift - other[face.orientations[orientation][q]];
            miss = std::max(miss, dot(gap, gap));
        }
        if (miss < least_miss) {
            least_miss = miss;
            best = orientation;
        }
    }
    const double edge = std::min(norm(own[1] - own[0]), norm(own[face.dims] - own[0]));
    return {best, std::sqrt(least_miss) <= kCornerTolerance * edge};
}

std::vector<std::vector<int>> oriented_nodes(const NodeSet& face) {
    std::vector<std::vector<int>> numbers(face.shape->orientations.size());
    for (int orientation = 0; orientation < std::ssize(numbers); ++orientation)
        numbers[orientation] = face.shape->oriented(face.shape->lattice(face.order), orientation);
    return numbers;
}

bool normals_oppose(const Shape::Face& face, const Shape::Face& other, int orientation) {
    return face.shape->mirrors(orientation) == (face.right_handed == other.right_handed);
}

void orient_faces(const Communicator& comm, Mesh& slice) {
    const Slices slices(slice.total, comm.size());
    const std::int64_t first = slices.begin(comm.rank());
    const auto receive = [&](const FaceView& view) {
        orient(slice, static_cast<int>(view.to_element - first), view);
    };
    const auto view_of = [&](ElementFace side, const FaceLink& link) {
        return FaceView{link.element,
                        first + side.element,
                        link.face,
                        static_cast<std::int8_t>(side.face),
                        static_cast<std::int8_t>(piece_number(link)),
                        link.halves,
                        slice.labels[side.element],
                        corners_of_piece(slice, side, link.halves)};
    };
    link_to_slices(comm, slice);
    std::vector<FaceView> views;
    std::vector<int> destinations;
    for (int element = 0; element < slice.size() && comm.size() > 1; ++element) {
        each_inner_link(slice, element, [&](ElementFace side, const FaceLink& link) {
            if (link.rank == comm.rank()) return;
            views.push_back(view_of(side, link));
            destinations.push_back(link.rank);
        });
    }
    comm.together([&] {
        in_parallel(slice.size(), [&](size_t begin, size_t end) {
            for (size_t element = begin; element < end; ++element) {
                each_inner_link(slice, static_cast<int>(element),
                                [&](ElementFace side, const FaceLink& link) {
                                    if (link.rank == comm.rank()) receive(view_of(side, link));
                                });
            }
        });
    });
    views = Route(comm, destinations).forward(views);
    comm.together([&] { std::for_each(views.begin(), views.end(), receive); });
}

}  // namespace hexflux
