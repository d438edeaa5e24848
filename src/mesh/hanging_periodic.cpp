#include "hanging_periodic.hpp"

#include <numeric>

#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/pieces.hpp"
#include "tiling.hpp"

namespace hexflux {

namespace {

std::vector<size_t> every_face_of(const OpenSide& side) {
    std::vector<size_t> faces(side.size());
    std::iota(faces.begin(), faces.end(), 0);
    return faces;
}

// By area, so that it does not depend on how the side is divided.
Vec centroid_of(const OpenSide& side) {
    const auto rule_of = [&](const Shape& shape) {
        return PointSet::collapsed_gauss(shape, 2 * side.order + 2);
    };
    const Shapes shapes = Shape::with_dims(side.faces[0].shape().dims);
    const PerShape<PointSet> rules(shapes, rule_of);
    const PerShape<ElementMap> maps(
        shapes, [&](const Shape& shape) { return ElementMap({&shape, side.order}, rules[shape]); });
    Vec moment;
    double area = 0;
    for (const PeriodicFace& face : side.faces) {
        const std::vector<Vec> positions = maps[face.shape()].positions(face.nodes);
        const std::vector<Tangents> tangents = maps[face.shape()].tangents(face.nodes);
        for (size_t q = 0; q < positions.size(); ++q) {
            const double weight =
                rules[face.shape()].weights[q] *
                norm(cross(tangents[q][0], tangents[q][face.shape().dims == 1 ? 2 : 1]));
            moment += weight * positions[q];
            area += weight;
        }
    }
    return 1 / area * moment;
}

/// The corners of a face, and then of each of the pieces that it may have.
std::vector<std::vector<Vec>> outlines_of(const PeriodicFace& face, int order) {
    const std::vector<int> corner_nodes = face.shape().corner_nodes(order);
    std::vector<std::vector<Vec>> outlines;
    for (const auto& division : divisions_of(face.shape())) {
        for (const auto& halves : division) {
            const std::vector<Vec> nodes =
                nodes_of_piece({&face.shape(), order}, face.nodes, halves);
            std::vector<Vec>& corners = outlines.emplace_back();
            for (const int node : corner_nodes) corners.push_back(nodes[node]);
        }
    }
    return outlines;
}

class HangingSides {
public:
    HangingSides(const NodalMesh& mesh, const PeriodicGroups& groups,
                 const std::optional<Vec>& axis)
        : sides_{OpenSide(mesh, groups.faces[0]), OpenSide(mesh, groups.faces[1])},
          tilers_{Tiler(sides_[0], every_face_of(sides_[0])),
                  Tiler(sides_[1], every_face_of(sides_[1]))},
          centroids_{centroid_of(sides_[0]), centroid_of(sides_[1])},
          dims_(mesh.dims()),
          axis_(axis),
          stated_(mesh.stated.turn(groups.names[0], groups.names[1])) {
        if (axis && stated_ && !stated_->rotates_about(*axis)) stated_.reset();
    }

    std::optional<PeriodicMatch> match() const {
        if (stated_ || !axis_) {
            auto found = match_near(with_best_offset(stated_.value_or(Motion{}), {&centroids_, 1}));
            if (found || stated_) return found;
        }
        for (const Motion& rotation : rotations_to_try()) {
            if (auto found = match_near(rotation)) return found;
        }
        return std::nullopt;
    }

private:
    struct Pairing {
        PeriodicMatch match;
        std::vector<PointPair> corners = {};
        bool is_complete = true;
    };

    Motion fit(std::span<const PointPair> pairs) const {
        return fit_motion(pairs, dims_ == 2 ? std::optional(Vec(0, 0, 1)) : std::nullopt);
    }

    /// Tiles each face of both sides, or only about `most` of each.
    Pairing paired_by(const Motion& motion, size_t most = SIZE_MAX) const {
        const Motion back{motion.axis, -motion.degrees,
                          Vec() - motion.inverse_rotation()(motion.offset)};
        Pairing result{{.motion = motion}};
        std::array uses{std::vector<int>(sides_[0].size()), std::vector<int>(sides_[1].size())};
        for (const int side : {0, 1}) {
            const OpenSide& own = sides_[side];
            for (size_t face = 0; face < own.size(); face += 1 + own.size() / most) {
                if (uses[side][face] > 0) continue;
                Tiling tiling = tilers_[1 - side].tiling_of(own, face, side == 0 ? motion : back);
                if (tiling.tiles.empty()) continue;
                ++uses[side][face];
                for (const auto& [tile, halves, orientation] : tiling.tiles) {
                    ++uses[1 - side][tile];
                    std::array pair{own.numbers[face], sides_[1 - side].numbers[tile]};
                    if (tiling.tiles.size() > 1)
                        result.match.hanging.push_back({pair[1], pair[0], halves, orientation});
                    result.match.pairs.push_back({pair[side], pair[1 - side]});
                }
                for (const auto& [from, to] : tiling.corners)
                    result.corners.push_back(side == 0 ? PointPair{from, to} : PointPair{to, from});
                result.is_complete = result.is_complete && tiling.corners_meet;
            }
        }
        for (const std::vector<int>& counts : uses)
            result.is_complete =
                result.is_complete && std::ranges::count(counts, 1) == std::ssize(counts);
        return result;
    }

    // A rough motion may miss the thinnest faces, so this pairs and fits in turn.
    std::optional<PeriodicMatch> match_near(const Motion& rough) const {
        constexpr size_t kSampledFaces = 16;
        constexpr int kMostFits = 3;
        if (paired_by(rough, kSampledFaces).corners.empty()) return std::nullopt;
        Pairing pairing = paired_by(rough);
        for (int fits = 0; fits < kMostFits && !pairing.corners.empty(); ++fits) {
            const std::vector<PointPair> corners = std::move(pairing.corners);
            const std::optional<Motion> motion =
                stated_ ? confirm_motion(*stated_, corners, dims_)
                        : snap_motion(fit(corners), corners, dims_ == 3 ? axis_ : std::nullopt);
            if (!motion || (axis_ && !motion->rotates_about(*axis_))) break;
            pairing = paired_by(*motion);
            if (pairing.corners.size() > corners.size()) continue;
            if (pairing.is_complete) return pairing.match;
            break;
        }
        return std::nullopt;
    }

    /// The motion takes centroid to centroid, so it takes the farthest face, or a piece of that, to
    /// a face or a piece that is as far. The smallest rotation comes first.
    std::vector<Motion> rotations_to_try() const {
        constexpr double kFractionOfDiameter = 0.05;
        const PeriodicFace& farthest = *std::ranges::max_element(
            sides_[0].faces, {},
            [&](const PeriodicFace& face) { return norm(face.centre - centroids_.from); });
        const Shape& shape = farthest.shape();
        const auto own = outlines_of(farthest, sides_[0].order);
        std::vector<Motion> rotations;
        const auto consider = [&](const std::vector<Vec>& from, const std::vector<Vec>& to,
                                  const PeriodicFace& other) {
            const double tolerance = kFractionOfDiameter * norm(from.back() - from[0]);
            if (std::abs(norm(centre(from) - centroids_.from) - norm(centre(to) - centroids_.to)) >
                tolerance)
                return;
            for (int orientation = 0; orientation < std::ssize(shape.orientations); ++orientation) {
                if (!normals_oppose(*farthest.in_element, *other.in_element, orientation)) continue;
                std::vector pairs{centroids_};
                for (size_t q = 0; q < from.size(); ++q)
                    pairs.push_back({from[q], to[shape.orientations[orientation][q]]});
                const Motion motion = fit(pairs);
                if (largest_miss(motion, pairs) <= 2 * tolerance) rotations.push_back(motion);
            }
        };
        for (const PeriodicFace& other : sides_[1].faces) {
            if (other.shape() != shape ||
                norm(other.centre - centroids_.to) + other.diameter + farthest.diameter <
                    norm(farthest.centre - centroids_.from))
                continue;
            const auto theirs = outlines_of(other, sides_[1].order);
            for (const auto& from : own) consider(from, theirs[0], other);
            for (size_t piece = 1; piece < theirs.size(); ++piece)
                consider(own[0], theirs[piece], other);
        }
        std::ranges::stable_sort(rotations, {},
                                 [](const Motion& motion) { return std::abs(motion.degrees); });
        return rotations;
    }

    std::array<OpenSide, 2> sides_;
    std::array<Tiler, 2> tilers_;
    PointPair centroids_;
    int dims_;
    std::optional<Vec> axis_;
    std::optional<Motion> stated_;
};

}  // namespace

std::optional<PeriodicMatch> match_hanging_periodic(const NodalMesh& mesh,
                                                    const PeriodicGroups& groups,
                                                    const std::optional<Vec>& axis) {
    if (groups.faces[0].empty() || groups.faces[1].empty()) return std::nullopt;
    const std::optional<PeriodicMatch> found = HangingSides(mesh, groups, axis).match();
    return found && !found->hanging.empty() ? found : std::nullopt;
}

}  // namespace hexflux
