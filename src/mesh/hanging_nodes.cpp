#include "hexflux/mesh/hanging_nodes.hpp"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/mesh/cell_type.hpp"
#include "tiling.hpp"

namespace hexflux {

namespace {

std::vector<std::int64_t> in_one_list(const UnjoinedFaces& faces) {
    std::vector<std::int64_t> all = faces.unnamed;
    all.insert(all.end(), faces.named.begin(), faces.named.end());
    all.insert(all.end(), faces.walls.begin(), faces.walls.end());
    return all;
}

/// Each face is identified by its index in that list.
class OpenFaces : OpenSide {
public:
    OpenFaces(const NodalMesh& mesh, const UnjoinedFaces& unjoined)
        : OpenSide(mesh, in_one_list(unjoined)),
          mesh_(mesh),
          first_named_(unjoined.unnamed.size()),
          first_wall_(size() - unjoined.walls.size()),
          is_joined_(size()) {
        for (size_t face = 0; face < size(); ++face) {
            for (const std::int64_t node : mesh.key_of(numbers[face])) {
                if (node >= 0) faces_at_[node].push_back(face);
            }
        }
    }

    FacesInContact contacts() {
        FacesInContact found{join_tiled(), {}};
        if (first_named_ > 0) refuse_overlaps();
        for (size_t face = first_named_; face < size(); ++face) {
            const std::set<size_t> tiles = tiles_at_corners(face);
            if (tiles.empty()) continue;
            if (std::min(face, *tiles.begin()) < first_wall_) throw mismatch(face, *tiles.begin());
            found.thin_walls.push_back(numbers[face]);
            for (const size_t tile : tiles) found.thin_walls.push_back(numbers[tile]);
        }
        return found;
    }

private:
    static constexpr double kMargin = 1e-2;  // In a face's own coordinates.
    // Any gap wider than these may be a thin body, or a thin layer of cells.
    static constexpr double kFractionOfDiameter = 1e-3;
    static constexpr double kFractionOfCell = 0.1;

    /// Whether each of a face's corners, or else any, is a node of another face that passes a test.
    template <class Test>
    bool shares_corners(size_t face, bool needs_all, Test passes) const {
        for (const std::int64_t node : mesh_.key_of(numbers[face])) {
            if (node >= 0 && std::ranges::any_of(faces_at_.at(node), passes) != needs_all)
                return !needs_all;
        }
        return needs_all;
    }

    bool may_join(size_t face, const Tiling& tiling) const {
        bool has_names = face >= first_named_;
        for (const Tiling::Tile& tile : tiling.tiles) {
            if (is_joined_[tile.face]) return false;
            has_names = has_names || tile.face >= first_named_;
        }
        const auto is_tile = [&](size_t other) {
            return std::ranges::count(tiling.tiles, other, &Tiling::Tile::face) > 0;
        };
        return tiling.tiles.size() > 1 && tiling.corners_meet &&
               (!has_names || (tiling.is_flush && shares_corners(face, true, is_tile)));
    }

    std::vector<HangingFace> join_tiled() {
        std::vector<size_t> candidates;
        for (size_t face = 0; face < first_wall_; ++face) {
            if (face < first_named_ ||
                shares_corners(face, false, [&](size_t other) { return oppose(face, other); }))
                candidates.push_back(face);
        }
        if (candidates.empty()) return {};
        const Tiler tiler(*this, candidates);
        std::vector<Tiling> tilings(candidates.size());
        in_parallel(candidates.size(), [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i)
                tilings[i] = tiler.tiling_of(*this, candidates[i], {});
        });
        std::vector<HangingFace> hanging;
        for (size_t i = 0; i < candidates.size(); ++i) {
            const size_t face = candidates[i];
            if (is_joined_[face] || !may_join(face, tilings[i])) continue;
            is_joined_[face] = true;
            for (const auto& [tile, halves, orientation] : tilings[i].tiles) {
                is_joined_[tile] = true;
                hanging.push_back({numbers[tile], numbers[face], halves, orientation});
            }
        }
        return hanging;
    }

    /// For each of a face's corners, a smaller face within it that has that node; or else none.
    std::set<size_t> tiles_at_corners(size_t face) const {
        std::set<size_t> tiles;
        for (const std::int64_t node : mesh_.key_of(numbers[face])) {
            if (node < 0) continue;
            const auto is_tile = [&](size_t other) {
                return oppose(face, other) && !match(face, other) &&
                       std::ranges::all_of(corners_of(other), [&](const Vec& corner) {
                           return depth_within(face, corner, other) > -kMargin;
                       });
            };
            const auto tile = std::ranges::find_if(faces_at_.at(node), is_tile);
            if (tile == faces_at_.at(node).end()) return {};
            tiles.insert(*tile);
        }
        return tiles;
    }

    /// Compares each unnamed face with those near its centre and its corners.
    void refuse_overlaps() const {
        constexpr size_t kNearestCentres = 6;
        constexpr size_t kNearestNodes = 3;
        std::vector<Vec> centres(faces.size());
        std::ranges::transform(faces, centres.begin(), &PeriodicFace::centre);
        std::vector<Vec> positions;
        std::vector<const std::vector<size_t>*> users;
        for (const auto& [node, its_faces] : faces_at_) {
            positions.push_back(mesh_.points[node]);
            users.push_back(&its_faces);
        }
        const PointTree centre_tree(centres);
        const PointTree node_tree(positions);
        for (size_t face = 0; face < first_named_; ++face) {
            if (is_joined_[face]) continue;
            std::vector<size_t> near = centre_tree.nearest(centres[face], kNearestCentres);
            for (const Vec& corner : corners_of(face)) {
                for (const size_t node : node_tree.nearest(corner, kNearestNodes))
                    near.insert(near.end(), users[node]->begin(), users[node]->end());
            }
            std::erase_if(near, [&](size_t other) { return !oppose(face, other); });
            if (std::ranges::any_of(near, [&](size_t other) { return match(face, other); }))
                continue;
            for (const size_t other : std::set(near.begin(), near.end())) {
                if (lies_over(face, other)) throw mismatch(face, other);
                if (lies_over(other, face)) throw mismatch(other, face);
            }
        }
    }

    bool oppose(size_t face, size_t other) const {
        return !is_joined_[face] && !is_joined_[other] && dot(normals[face], normals[other]) < -0.5;
    }

    /// Whether two faces have their corners in the same places, as the sides of a slit do.
    bool match(size_t face, size_t other) const {
        const double gap = kFractionOfCell * std::min(faces[face].shortest_edge, thicknesses[face]);
        const auto is_at_a_corner = [&](const Vec& point) {
            return std::ranges::any_of(
                corners_of(face), [&](const Vec& corner) { return norm(point - corner) <= gap; });
        };
        return faces[face].shape() == faces[other].shape() &&
               std::ranges::all_of(corners_of(other), is_at_a_corner);
    }

    const CellType& type_of(size_t face) const {
        return complete_cell_type(faces[face].shape(), mesh_.order());
    }

    std::vector<Vec> nodes_of(size_t face) const {
        std::vector<Vec> nodes;
        for (const int node : lattice_numbers(type_of(face)))
            nodes.push_back(faces[face].nodes[node]);
        return nodes;
    }

    Vec middle_of(size_t face) const {
        if (mesh_.order() == 1) return faces[face].centre;
        return position_in(type_of(face), nodes_of(face), middle_place(faces[face].shape()));
    }

    /// How far inside a face's edges a point of the face `other` is, in the first one's own
    /// coordinates. It is far below zero if the point is off the surface.
    double depth_within(size_t face, const Vec& point, size_t other) const {
        const PeriodicFace& own = faces[face];
        const double gap =
            std::min(kFractionOfDiameter * own.diameter,
                     kFractionOfCell * std::min(thicknesses[face], thicknesses[other]));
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

    /// Whether the middle of `other` is inside a face. Halves that cross have their middles on each
    /// other's edges, so points halfway to the corners then decide.
    bool lies_over(size_t face, size_t other) const {
        const double depth = depth_within(face, middle_of(other), other);
        if (std::abs(depth) > kMargin) return depth > 0;
        const Shape& shape = faces[other].shape();
        return std::ranges::any_of(
            node_places(complete_cell_type(shape, 1)), [&](const Vec& corner) {
                const Vec halfway = 0.5 * (corner + middle_place(shape));
                return depth_within(face, position_in(type_of(other), nodes_of(other), halfway),
                                    other) > kMargin;
            });
    }

    InputError mismatch(size_t face, size_t other) const {
        return InputError(
            "{}: {} lies against {}, but they do not match. Hanging nodes must divide an edge or a "
            "quadrilateral into equal halves or quarters, so mesh again with no other interfaces",
            mesh_.file, describe_face(mesh_, numbers[face]), describe_face(mesh_, numbers[other]));
    }

    const NodalMesh& mesh_;
    size_t first_named_;
    size_t first_wall_;
    std::vector<bool> is_joined_;
    std::unordered_map<std::int64_t, std::vector<size_t>> faces_at_;
};

}  // namespace

FacesInContact find_hanging_faces(const NodalMesh& mesh, const UnjoinedFaces& faces) {
    return OpenFaces(mesh, faces).contacts();
}

}  // namespace hexflux
