#include "hexflux/mesh/orientation.hpp"

#include <algorithm>
#include <limits>

#include "hexflux/core/cores.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Corners coincide if they are within this fraction of the shorter edge at the first corner.
constexpr double kCornerTolerance = 2e-2;

/// The description of a face that its element sends to the neighbour.
struct FaceView {
    std::int64_t to_element;
    std::int64_t from_element;
    int to_face;
    int from_face;
    std::int64_t label;
    FaceCorners corners;
};

void orient(Mesh& mesh, int element, const FaceView& other) {
    const Shape::Face& face = mesh.shape_of(element).faces[other.to_face];
    const FaceCorners own = mesh.face_corners(element, other.to_face);
    const auto refuse = [&](std::string_view fault) {
        const Vec middle = centre(std::span(own).first(face.corners.size()));
        throw InputError("{}: elements {} and {} {} at {}", mesh.file, mesh.labels[element],
                         other.label, fault, format_position(middle, mesh.dims()));
    };

    FaceLink& link = mesh.links[mesh.link_index(element, other.to_face)];
    if (link.element != other.from_element || link.face != other.from_face)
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

bool normals_oppose(const Shape::Face& face, const Shape::Face& other, int orientation) {
    return face.shape->mirrors(orientation) == (face.right_handed == other.right_handed);
}

void orient_faces(const Communicator& comm, Mesh& slice) {
    const Slices slices(slice.total, comm.size());
    const std::int64_t first = slices.begin(comm.rank());
    const auto receive = [&](const FaceView& view) {
        orient(slice, static_cast<int>(view.to_element - first), view);
    };
    const auto view_of = [&](size_t element, int face) {
        const FaceLink& link = slice.link(element, face);
        return FaceView{
            link.element,          first + static_cast<std::int64_t>(element), link.face, face,
            slice.labels[element], slice.face_corners(element, face)};
    };
    std::vector<FaceView> views;
    std::vector<int> destinations;
    for (int element = 0; element < slice.size(); ++element) {
        for (int face = 0; face < slice.shape_of(element).face_count(); ++face) {
            FaceLink& link = slice.links[slice.link_index(element, face)];
            if (link.is_boundary()) continue;
            link.rank = slices.owner(link.element);
            if (link.rank == comm.rank()) continue;
            views.push_back(view_of(element, face));
            destinations.push_back(link.rank);
        }
    }
    comm.together([&] {
        in_parallel(slice.size(), [&](size_t begin, size_t end) {
            for (size_t element = begin; element < end; ++element) {
                for (int face = 0; face < slice.shape_of(element).face_count(); ++face) {
                    const FaceLink& link = slice.link(element, face);
                    if (!link.is_boundary() && link.rank == comm.rank())
                        receive(view_of(element, face));
                }
            }
        });
    });
    views = Route(comm, destinations).forward(views);
    comm.together([&] { std::for_each(views.begin(), views.end(), receive); });
}

}  // namespace hexflux
