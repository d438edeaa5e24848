#include "hexflux/mesh/orientation.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "hexflux/mesh/element_map.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// Corners coincide if they are within this fraction of the face's shortest edge.
constexpr double kCornerTolerance = 2e-2;

/// The description of a face that its element sends to the neighbour.
struct FaceView {
    std::int64_t to_face;
    std::int64_t from_face;
    std::int64_t label;
    FaceCorners corners;
};

// Whether the face's two axes and its outward normal are right-handed.
bool is_right_handed_face(int face) {
    return (face % 2 == 1) == (face / 2 != 1);
}

void orient(Mesh& mesh, int element, int face, const FaceView& other) {
    const Lattice corners{mesh.dims(), 2};
    const FaceCorners own = mesh.face_corners(element, face);
    const Vec middle = centre(std::span(own).first(corners.face_points()));
    const auto refuse = [&](std::string_view fault) {
        throw InputError("{}: elements {} and {} {} at {}", mesh.file, mesh.labels[element],
                         other.label, fault, format_position(middle, mesh.dims()));
    };

    FaceLink& link = mesh.links[static_cast<size_t>(element) * corners.faces() + face];
    if (link.element * corners.faces() + link.face != other.from_face)
        refuse("disagree about being neighbours");
    const bool rotates = link.rotation >= 0;
    const auto [orientation, coincide] = match_corners(
        mesh.dims(), own,
        rotates ? rotated(other.corners, mesh.rotations[link.rotation]) : other.corners);
    link.orientation = static_cast<std::int8_t>(orientation);
    if (!coincide) {
        refuse(rotates ? "have periodic faces that their rotation does not take onto each other,"
                       : "have periodic faces that no translation takes onto each other,");
    }
    if (!normals_oppose(face, link.face, orientation))
        refuse("are tangled: they lie on the same side of their face");
}

}  // namespace

FaceCorners rotated(FaceCorners corners, const Rotation& rotation) {
    for (Vec& corner : corners) corner = rotation(corner);
    return corners;
}

CornerMatch match_corners(int dims, const FaceCorners& own, const FaceCorners& other) {
    const Lattice corners{dims, 2};
    const int count = corners.face_points();
    const Vec shift = centre(std::span(other).first(count)) - centre(std::span(own).first(count));
    int best = 0;
    double least_miss = std::numeric_limits<double>::infinity();
    for (int orientation = 0; orientation < corners.orientations(); ++orientation) {
        double miss = 0;
        for (int q = 0; q < count && miss < least_miss; ++q) {
            const Vec gap = own[q] + shift - other[corners.oriented(q, orientation)];
            miss = std::max(miss, dot(gap, gap));
        }
        if (miss < least_miss) {
            least_miss = miss;
            best = orientation;
        }
    }
    const double edge = std::min(norm(own[1] - own[0]), norm(own[count / 2] - own[0]));
    return {best, std::sqrt(least_miss) <= kCornerTolerance * edge};
}

bool normals_oppose(int face, int other_face, int orientation) {
    const bool mirrored = std::popcount(static_cast<unsigned>(orientation)) % 2 == 1;
    return mirrored == (is_right_handed_face(face) == is_right_handed_face(other_face));
}

void orient_faces(const Communicator& comm, Mesh& slice) {
    const Slices slices(slice.total, comm.size());
    const std::int64_t first = slices.begin(comm.rank());
    const int faces = slice.lattice.faces();
    const auto receive = [&](const FaceView& view) {
        orient(slice, static_cast<int>(view.to_face / faces - first),
               static_cast<int>(view.to_face % faces), view);
    };
    std::vector<FaceView> views;
    std::vector<int> destinations;
    comm.together([&] {
        for (int element = 0; element < slice.size(); ++element) {
            for (int face = 0; face < faces; ++face) {
                FaceLink& link = slice.links[static_cast<size_t>(element) * faces + face];
                if (link.is_boundary()) continue;
                link.rank = slices.owner(link.element);
                const FaceView view{link.element * faces + link.face,
                                    (first + element) * faces + face, slice.labels[element],
                                    slice.face_corners(element, face)};
                if (link.rank == comm.rank()) {
                    receive(view);
                } else {
                    views.push_back(view);
                    destinations.push_back(link.rank);
                }
            }
        }
    });
    views = Route(comm, destinations).forward(views);
    comm.together([&] { std::for_each(views.begin(), views.end(), receive); });
}

}  // namespace hexflux
