#include "watertight.hpp"

#include <limits>
#include <unordered_map>

#include "hexflux/mesh/orientation.hpp"
#include "hexflux/mesh/pieces.hpp"

namespace hexflux {

namespace {

/// A periodic motion, in either direction, or none.
struct Crossing {
    Rotation rotation = {};
    Vec offset = {};

    Vec operator()(const Vec& point) const { return rotation(point) + offset; }
};

/// Each point that may move follows one thing: a large face, or another point.
class NodeSnapper {
public:
    NodeSnapper(NodalMesh& mesh, const Connectivity& connectivity)
        : mesh_(mesh),
          hanging_(connectivity.hanging),
          face_nodes_(mesh.face_nodes()),
          oriented_nodes_(
              Shape::with_dims(mesh.dims() - 1),
              [&](const Shape& shape) { return oriented_nodes({&shape, mesh.order()}); }),
          is_placed_(mesh.points.size()) {
        for (const auto& [name, pairs] : connectivity.periodic) {
            const Motion& motion = connectivity.motions.at(name);
            const Rotation back = motion.inverse_rotation();
            for (const auto& pair : pairs) {
                for (const int side : {0, 1}) crossing_of_[pair[side]] = crossings_.size() + side;
            }
            crossings_.push_back({motion.rotation(), motion.offset});
            crossings_.push_back({back, Vec() - back(motion.offset)});
        }
        for (std::int64_t face = 0; face < mesh.face_count(); ++face) {
            const FaceLink& link = connectivity.links[face];
            if (link.is_boundary() || link.hangs()) continue;
            const std::int64_t other = mesh.face_of({link.element, link.face});
            if (face < other) tie_whole_faces(face, other);
        }
        for (const HangingFace& face : hanging_) tie_hanging_face(face);
        // Only when every hanging node has its copies is it known which points are free.
        for (const auto& nodes : between_) {
            for (const auto& [point, node] : nodes) add_copies_of(point);
        }
        for (const HangingFace& face : hanging_) {
            for (const std::int64_t point : points_of(face.large)) {
                if (claim(point)) add_copies_of(point);
            }
        }
    }

    /// Returns whether any point moved.
    bool sweep() {
        bool moved = false;
        const auto move = [&](std::int64_t point, const Vec& to, double scale) {
            constexpr double kRoundOff = 4 * std::numeric_limits<double>::epsilon();
            if (norm(mesh_.points[point] - to) <= kRoundOff * std::max(scale, norm(to))) return;
            mesh_.points[point] = to;
            moved = true;
        };
        for (size_t i = 0; i < hanging_.size(); ++i) {
            const HangingFace& face = hanging_[i];
            std::vector<Vec> nodes;
            for (const std::int64_t point : points_of(face.large))
                nodes.push_back(mesh_.points[point]);
            const double scale = std::max(norm(nodes.front()), norm(nodes.back()));
            nodes = nodes_of_piece({&shape_of(face.large), mesh_.order()}, nodes, face.halves);
            for (const auto& [point, node] : between_[i])
                move(point, crossings_[crossing_from(face.large)](nodes[node]), scale);
        }
        for (const auto& [original, tie] : copies_) {
            const Vec& from = mesh_.points[original];
            move(tie.point, crossings_[tie.crossing](from), norm(from));
        }
        return moved;
    }

private:
    struct Tie {
        std::int64_t point;
        size_t crossing;
    };

    const Shape& shape_of(std::int64_t face) const {
        const NodalMesh::Side side = mesh_.side_of(face);
        return *mesh_.part_of(side.element).shape->faces[side.face].shape;
    }

    std::vector<std::int64_t> points_of(std::int64_t face) const {
        const NodalMesh::Side side = mesh_.side_of(face);
        const std::vector<int>& nodes = face_nodes_[*mesh_.part_of(side.element).shape][side.face];
        const std::span<const std::int64_t> all = mesh_.nodes_of(side.element);
        std::vector<std::int64_t> points(nodes.size());
        for (size_t q = 0; q < nodes.size(); ++q) points[q] = all[nodes[q]];
        return points;
    }

    FaceCorners corners_of(std::int64_t face) const {
        const NodalMesh::Side side = mesh_.side_of(face);
        const NodalMesh::Part& part = mesh_.part_of(side.element);
        FaceCorners corners;
        std::ranges::transform(
            part.shape->faces[side.face].corners, corners.begin(), [&](int corner) {
                return mesh_.points[mesh_.nodes_of(side.element)[part.corner_nodes[corner]]];
            });
        return corners;
    }

    size_t crossing_from(std::int64_t face) const {
        const auto found = crossing_of_.find(face);
        return found == crossing_of_.end() ? 0 : found->second;
    }

    void tie(std::int64_t face, std::int64_t point, std::int64_t other_face, std::int64_t other) {
        if (point == other) return;
        ties_[point].push_back({other, crossing_from(face)});
        ties_[other].push_back({point, crossing_from(other_face)});
    }

    void tie_whole_faces(std::int64_t face, std::int64_t other) {
        const Shape& shape = shape_of(face);
        const FaceCorners own = rotated(corners_of(face), crossings_[crossing_from(face)].rotation);
        const auto& images =
            oriented_nodes_[shape][match_corners(shape, own, corners_of(other)).orientation];
        const std::vector<std::int64_t> points = points_of(face);
        const std::vector<std::int64_t> theirs = points_of(other);
        for (size_t q = 0; q < points.size(); ++q) tie(face, points[q], other, theirs[images[q]]);
    }

    void tie_hanging_face(const HangingFace& face) {
        const int order = mesh_.order();
        const std::vector<int>& images = oriented_nodes_[shape_of(face.small)][face.orientation];
        const std::vector<std::int64_t> small = points_of(face.small);
        const std::vector<std::int64_t> large = points_of(face.large);
        auto& between = between_.emplace_back();
        for (size_t q = 0; q < small.size(); ++q) {
            std::array half_steps{images[q] % (order + 1), images[q] / (order + 1)};
            for (const int axis : {0, 1}) {
                const std::int8_t half = face.halves[axis];
                half_steps[axis] += half == 0 ? half_steps[axis] : half > 0 ? order : 0;
            }
            if (half_steps[0] % 2 == 0 && half_steps[1] % 2 == 0) {
                tie(face.small, small[q], face.large,
                    large[(half_steps[0] + half_steps[1] * (order + 1)) / 2]);
            } else if (claim(small[q])) {
                between.emplace_back(small[q], images[q]);
            }
        }
    }

    bool claim(std::int64_t point) {
        if (is_placed_[point]) return false;
        is_placed_[point] = true;
        return true;
    }

    void add_copies_of(std::int64_t point) {
        for (std::vector waiting{point}; !waiting.empty();) {
            const auto found = ties_.find(waiting.back());
            waiting.pop_back();
            if (found == ties_.end()) continue;
            for (const Tie& copy : found->second) {
                if (!claim(copy.point)) continue;
                copies_.emplace_back(found->first, copy);
                waiting.push_back(copy.point);
            }
        }
    }

    NodalMesh& mesh_;
    const std::vector<HangingFace>& hanging_;
    PerShape<std::vector<std::vector<int>>> face_nodes_;
    PerShape<std::vector<std::vector<int>>> oriented_nodes_;
    std::vector<Crossing> crossings_{1};
    std::unordered_map<std::int64_t, size_t> crossing_of_;     // For each periodic face.
    std::unordered_map<std::int64_t, std::vector<Tie>> ties_;  // The points that must coincide.
    std::vector<bool> is_placed_;
    // For each hanging face, its points between the large face's nodes, and their nodes in the
    // piece.
    std::vector<std::vector<std::pair<std::int64_t, int>>> between_;
    std::vector<std::pair<std::int64_t, Tie>> copies_;  // Each after the one that it follows.
};

}  // namespace

void snap_hanging_nodes(NodalMesh& mesh, const Connectivity& connectivity) {
    // A large face may hang on another, even in a ring. Each sweep then about halves the gaps.
    constexpr int kMostSweeps = 100;
    NodeSnapper snapper(mesh, connectivity);
    if (!snapper.sweep()) return;
    for (int sweeps = 1; snapper.sweep(); ++sweeps) {
        if (sweeps == kMostSweeps)
            throw InputError("{}: its hanging nodes cannot all be put on their faces", mesh.file);
    }
    make_right_handed(mesh);
}

}  // namespace hexflux
