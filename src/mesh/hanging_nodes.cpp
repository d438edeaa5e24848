#include "hexflux/mesh/hanging_nodes.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/cell_type.hpp"
#include "hexflux/mesh/periodic_side.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {

namespace {

/// The faces that have no neighbour. Each is identified by its index in `numbers`.
class OpenFaces {
public:
    OpenFaces(const NodalMesh& mesh, std::vector<std::int64_t> numbers)
        : mesh_(mesh), numbers_(std::move(numbers)), faces_(periodic_side(mesh, numbers_)) {
        for (size_t face = 0; face < faces_.size(); ++face) {
            normals_.push_back(faces_[face].in_element->outward_normal(corners_of(face)));
            thicknesses_.push_back(
                height_of(face, mesh.positions_of(mesh.side_of(numbers_[face]).element)));
            for (const std::int64_t node : mesh.key_of(numbers_[face])) {
                if (node >= 0) faces_at_[node].push_back(face);
            }
        }
    }

    /// Refuses a face if each of its corners is also the corner of a smaller face within it.
    void refuse_if_tiled(size_t face) const {
        std::set<size_t> tiles;
        for (const std::int64_t node : mesh_.key_of(numbers_[face])) {
            if (node < 0) continue;
            const auto is_tile = [&](size_t other) {
                return oppose(face, other) && !match(face, other) &&
                       std::ranges::all_of(corners_of(other), [&](const Vec& corner) {
                           return depth_within(face, corner, other) > -kMargin;
                       });
            };
            const auto tile = std::ranges::find_if(faces_at_.at(node), is_tile);
            if (tile == faces_at_.at(node).end()) return;
            tiles.insert(*tile);
        }
        throw hanging(face, *tiles.begin());
    }

    /// Compares each of the first `count` faces with those near its centre and its corners.
    void refuse_overlaps(size_t count) const {
        constexpr size_t kNearestCentres = 6;
        constexpr size_t kNearestNodes = 3;
        std::vector<Vec> centres(faces_.size());
        std::ranges::transform(faces_, centres.begin(), &PeriodicFace::centre);
        std::vector<Vec> positions;
        std::vector<const std::vector<size_t>*> users;
        for (const auto& [node, faces] : faces_at_) {
            positions.push_back(mesh_.points[node]);
            users.push_back(&faces);
        }
        const PointTree centre_tree(centres);
        const PointTree node_tree(positions);
        for (size_t face = 0; face < count; ++face) {
            std::vector<size_t> near = centre_tree.nearest(centres[face], kNearestCentres);
            for (const Vec& corner : corners_of(face)) {
                for (const size_t node : node_tree.nearest(corner, kNearestNodes))
                    near.insert(near.end(), users[node]->begin(), users[node]->end());
            }
            std::erase_if(near, [&](size_t other) { return !oppose(face, other); });
            if (std::ranges::any_of(near, [&](size_t other) { return match(face, other); }))
                continue;
            for (const size_t other : std::set(near.begin(), near.end())) {
                if (depth_within(face, middle_of(other), other) > kMargin)
                    throw hanging(face, other);
                if (depth_within(other, middle_of(face), face) > kMargin)
                    throw hanging(other, face);
            }
        }
    }

private:
    static constexpr double kMargin = 1e-2;  // In a face's own coordinates.
    // Any gap wider than these may be a thin body, or a thin layer of cells.
    static constexpr double kFractionOfDiameter = 1e-3;
    static constexpr double kFractionOfCell = 0.1;

    std::span<const Vec> corners_of(size_t face) const {
        return std::span(faces_[face].corners).first(faces_[face].shape().corner_count());
    }

    bool oppose(size_t face, size_t other) const {
        return dot(normals_[face], normals_[other]) < -0.5;
    }

    /// Whether two faces have their corners in the same places, as the sides of a slit do.
    bool match(size_t face, size_t other) const {
        const double gap =
            kFractionOfCell * std::min(faces_[face].shortest_edge, thicknesses_[face]);
        const auto is_at_a_corner = [&](const Vec& point) {
            return std::ranges::any_of(
                corners_of(face), [&](const Vec& corner) { return norm(point - corner) <= gap; });
        };
        return faces_[face].shape() == faces_[other].shape() &&
               std::ranges::all_of(corners_of(other), is_at_a_corner);
    }

    const CellType& type_of(size_t face) const {
        return complete_cell_type(faces_[face].shape(), mesh_.order());
    }

    std::vector<Vec> nodes_of(size_t face) const {
        std::vector<Vec> nodes;
        for (const int node : lattice_numbers(type_of(face)))
            nodes.push_back(faces_[face].nodes[node]);
        return nodes;
    }

    Vec middle_of(size_t face) const {
        if (mesh_.order() == 1) return faces_[face].centre;
        return position_in(type_of(face), nodes_of(face), middle_place(faces_[face].shape()));
    }

    double height_of(size_t face, std::span<const Vec> points) const {
        double height = 0;
        for (const Vec& point : points)
            height = std::max(height, std::abs(dot(normals_[face], point - faces_[face].centre)));
        return height;
    }

    /// How far inside a face's edges a point of the face `other` is, in the first one's own
    /// coordinates. It is far below zero if the point is off the surface.
    double depth_within(size_t face, const Vec& point, size_t other) const {
        const PeriodicFace& own = faces_[face];
        const double gap =
            std::min(kFractionOfDiameter * own.diameter,
                     kFractionOfCell * std::min(thicknesses_[face], thicknesses_[other]));
        if (height_of(face, {&point, 1}) > gap + 2 * height_of(face, own.nodes) ||
            norm(point - own.centre) > own.diameter)
            return -1;
        const std::vector<Vec> nodes = nodes_of(face);
        const Vec at = nearest_place(type_of(face), nodes, point);
        if (!(norm(position_in(type_of(face), nodes, at) - point) <= gap)) return -1;
        if (own.shape().dims == 1) return std::min(at[0], 1 - at[0]);
        return std::min(
            {at[0], at[1], 1 - (own.shape().is_tensor ? std::max(at[0], at[1]) : at[0] + at[1])});
    }

    InputError hanging(size_t face, size_t other) const {
        return InputError(
            "{}: the mesh has hanging nodes: {} lies against {}, but their corners differ. Faces "
            "must match whole, so mesh again with no hanging nodes or non-matching interfaces",
            mesh_.file, describe_face(mesh_, numbers_[face]),
            describe_face(mesh_, numbers_[other]));
    }

    const NodalMesh& mesh_;
    std::vector<std::int64_t> numbers_;
    PeriodicSide faces_;
    std::vector<Vec> normals_;
    std::vector<double> thicknesses_;  // Of each face's element, normal to the face.
    std::unordered_map<std::int64_t, std::vector<size_t>> faces_at_;
};

}  // namespace

void refuse_hanging_nodes(const NodalMesh& mesh, const std::vector<std::int64_t>& unnamed,
                          const std::vector<std::int64_t>& named) {
    std::vector<std::int64_t> all = unnamed;
    all.insert(all.end(), named.begin(), named.end());
    const OpenFaces faces(mesh, all);
    if (!unnamed.empty()) faces.refuse_overlaps(unnamed.size());
    for (size_t face = unnamed.size(); face < all.size(); ++face) faces.refuse_if_tiled(face);
}

}  // namespace hexflux
