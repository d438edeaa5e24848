#include <algorithm>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {

namespace {

// Of a face's least edge: loose enough for coordinates that were saved with few digits.
constexpr double kCentreTolerance = 1e-2;

double least_edge(const NodalMesh& mesh, const FaceKey& key) {
    double least = norm(mesh.points[key[0]] - mesh.points[key[1]]);
    for (int i = 2; i < 4 && key[i] >= 0; ++i) {
        for (int k = 0; k < i; ++k)
            least = std::min(least, norm(mesh.points[key[i]] - mesh.points[key[k]]));
    }
    return least;
}

// Unlike the mean, it is not moved by the few wrong faces that we wish to name.
Vec median(std::vector<Vec> points) {
    Vec result;
    const auto middle = points.begin() + std::ssize(points) / 2;
    for (int axis = 0; axis < 3; ++axis) {
        std::nth_element(points.begin(), middle, points.end(),
                         [&](const Vec& a, const Vec& b) { return a[axis] < b[axis]; });
        result[axis] = (*middle)[axis];
    }
    return result;
}

}  // namespace

FacePairs match_periodic(const NodalMesh& mesh,
                         const std::array<std::vector<std::int64_t>, 2>& faces,
                         const std::array<std::string, 2>& names) {
    const int more = faces[1].size() > faces[0].size() ? 1 : 0;
    const int fewer = 1 - more;
    if (faces[fewer].empty()) {
        throw InputError("{}: the periodic group '{}', which holds {}, has no partner '{}{}'",
                         mesh.file, names[more], describe_face(mesh, faces[more][0]),
                         names[more].substr(0, names[more].size() - 1), "lr"[fewer]);
    }
    std::array<std::vector<Vec>, 2> centres;
    for (int side = 0; side < 2; ++side) {
        for (const std::int64_t face : faces[side])
            centres[side].push_back(mesh.centre_of(mesh.key_of(face)));
    }
    const Vec shift = median(centres[fewer]) - median(centres[more]);
    const PointTree tree(centres[fewer]);
    std::vector<bool> taken(faces[fewer].size());
    FacePairs pairs(faces[more].size());
    for (size_t i = 0; i < pairs.size(); ++i) {
        const Vec wanted = centres[more][i] + shift;
        const size_t partner = tree.nearest(wanted)[0];
        if (taken[partner] ||
            norm(centres[fewer][partner] - wanted) >
                kCentreTolerance * least_edge(mesh, mesh.key_of(faces[more][i]))) {
            throw InputError(
                "{}: {}, in '{}' ({}), has no periodic match in '{}' ({}) at {}. One translation "
                "must take one side's mesh onto the other's; Gmsh's Periodic command makes it so",
                mesh.file, describe_face(mesh, faces[more][i]), names[more],
                counted(std::ssize(faces[more]), "face"), names[fewer],
                counted(std::ssize(faces[fewer]), "face"),
                format_position(wanted, mesh.lattice.dims));
        }
        taken[partner] = true;
        pairs[i][more] = faces[more][i];
        pairs[i][fewer] = faces[fewer][partner];
    }
    return pairs;
}

}  // namespace hexflux
