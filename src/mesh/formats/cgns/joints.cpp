#include "joints.hpp"

#include <algorithm>

#include "hexflux/mesh/nodal_mesh.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux::cgns {

namespace {

/// The farthest that any of these points is from a face's corners.
double gap_to(const FileCells& mesh, const Corners& face, std::span<const std::int64_t> points) {
    double gap = 0;
    for (const std::int64_t point : points) {
        const Vec& at = mesh.points[point];
        gap = std::max(gap, norm(at - mesh.points[nearest_corner(mesh.points, face, at)]));
    }
    return gap;
}

/// How far a face's corners may be from its partner's.
double widest_gap(const FileCells& mesh, const OuterFaces& outer, size_t face, bool is_connected) {
    // The gap allows for rounding to six digits, clamped to these fractions of the shortest edge.
    // Where no connection is stated, a wider gap is a thin body.
    const auto [least, most] = is_connected ? std::pair(0.05, 0.4) : std::pair(1e-3, 0.05);
    constexpr double kSixDigits = 2e-5;
    // A gap as wide as its cell is thick may be that very cell.
    constexpr double kFractionOfThickness = 0.9;
    const Corners& corners = outer[face];
    double shortest = HUGE_VAL;
    for (size_t i = 0; i < corners.size(); ++i)
        shortest = std::min(shortest, norm(mesh.points[corners[i]] -
                                           mesh.points[corners[(i + 1) % corners.size()]]));
    const double thickness =
        gap_to(mesh, corners, mesh.corners_of(mesh.cells[outer.cell_of(face)]));
    return std::min(
        std::clamp(kSixDigits * norm(mesh.points[corners[0]]), least * shortest, most * shortest),
        kFractionOfThickness * thickness);
}

}  // namespace

std::set<size_t> join_coincident(const FileCells& mesh, const OuterFaces& outer,
                                 const std::vector<Joinable>& faces, SamePoints& same) {
    std::vector<Vec> centres;
    centres.reserve(faces.size());
    for (const Joinable& each : faces) centres.push_back(mesh.centre_of(outer[each.face]));
    const PointTree tree(centres);
    std::set<size_t> joined;
    for (size_t i = 0; i < faces.size(); ++i) {
        for (const size_t k : tree.nearest(centres[i], 2)) {
            const Joinable& own = faces[i];
            const Joinable& other = faces[k];
            const bool is_connected = own.is_connected || other.is_connected;
            const bool is_kept_apart = (own.has_condition && other.has_condition) ||
                                       (own.zone == other.zone && !own.zone->is_structured());
            if (k >= i || (is_kept_apart && !is_connected) ||
                outer[own.face].size() != outer[other.face].size() ||
                gap_to(mesh, outer[other.face], outer[own.face]) >
                    widest_gap(mesh, outer, own.face, is_connected))
                continue;
            for (const std::int64_t corner : outer[own.face])
                same.join(corner,
                          nearest_corner(mesh.points, outer[other.face], mesh.points[corner]));
            joined.insert({own.face, other.face});
        }
    }
    return joined;
}

}  // namespace hexflux::cgns
