#include "hexflux/survey/faceted_walls.hpp"

#include <numbers>
#include <set>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/edit/curve.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

constexpr double kLeastDegrees = 0.5;
// A ramp or a wedge has fewer directions than this.
constexpr size_t kFewestDirections = 5;

struct FlatCorner {
    Vec position;
    Vec normal;
};

std::vector<FlatCorner> corners_of_flat_faces(const Mesh& mesh, int boundary) {
    const auto face_nodes = mesh.per_shape([](const MeshPart& part) {
        std::vector<std::vector<int>> all(part.shape->faces.size());
        for (int face = 0; face < std::ssize(all); ++face)
            all[face] = part.shape->face_nodes(part.order, face);
        return all;
    });
    const int order = mesh.parts[0].order;
    const PerShape<ElementMap> flat(face_shapes_of(mesh.shapes()), [&](const Shape& face) {
        return ElementMap({&face, 1}, PointSet::lattice(face, order));
    });
    std::vector<FlatCorner> corners;
    for (const auto [element, face] : mesh.faces_on(boundary)) {
        const Shape::Face& side = mesh.shape_of(element).faces[face];
        const std::array<Vec, 4> padded = mesh.face_corners(element, face);
        const auto at = std::span(padded).first(side.corners.size());
        const auto is_in_place = [&](const Vec& place, int node) {
            return norm(place - mesh.nodes_of(element)[node]) < 1e-5 * norm(at[1] - at[0]);
        };
        if (!std::ranges::equal(flat[*side.shape].positions(at),
                                face_nodes[mesh.shape_of(element)][face], is_in_place))
            continue;
        for (const Vec& position : at) corners.push_back({position, side.outward_normal(at)});
    }
    return corners;
}

// The greatest angle in degrees between faces that should meet smoothly, or 0.
double greatest_kink(const std::vector<FlatCorner>& corners) {
    std::map<std::array<double, 3>, std::vector<Vec>> normals;
    std::set<std::array<long, 3>> directions;
    double greatest = 0;
    for (const auto& [position, normal] : corners) {
        for (const Vec& other : normals[position]) {
            const double degrees =
                std::atan2(norm(cross(normal, other)), dot(normal, other)) * 180 / std::numbers::pi;
            if (degrees < kLeastDegrees || degrees > kDoubtfulDegrees + 1e-6) continue;
            greatest = std::max(greatest, degrees);
            for (const Vec& n : {normal, other})
                directions.insert(
                    {std::lround(100 * n[0]), std::lround(100 * n[1]), std::lround(100 * n[2])});
        }
        normals[position].push_back(normal);
    }
    return directions.size() >= kFewestDirections ? greatest : 0;
}

}  // namespace

void report_faceted_walls(const Communicator& comm, const Mesh& mesh, const Problem& problem) {
    if (problem.order < 2) return;
    Names faceted;
    double greatest = 0;
    for (int boundary = 0; boundary < std::ssize(mesh.boundaries); ++boundary) {
        if (!problem.boundaries[boundary].type->is_wall()) continue;
        const double degrees =
            greatest_kink(comm.concatenate(corners_of_flat_faces(mesh, boundary)));
        if (degrees > 0) faceted.push_back(mesh.boundaries[boundary]);
        greatest = std::max(greatest, degrees);
    }
    if (faceted.empty()) return;
    note("facets    {}: flat faces meet at up to {:.2g} degrees, and order {} resolves each kink",
         join(faceted), greatest, problem.order);
    note("          to make them smooth: hexflux import MESH curved.pyfrm --curve {}",
         join(faceted, ","));
}

}  // namespace hexflux
