#include "smooth_wall.hpp"

#include <numbers>
#include <set>

#include "hexflux/basis/matrix.hpp"
#include "node_lines.hpp"

namespace hexflux {
namespace {

void note_turn(double turn, const Vec& place, SmoothWall& wall) {
    if (turn > wall.greatest_turn)
        std::tie(wall.greatest_turn, wall.place_of_turn) = std::pair(turn, place);
}

// A cubic Hermite curve with these unit tangents, each pointing along the edge. Their lengths are
// those that follow a circle best.
Bulge bulge_between(const Vec& chord, const Vec& first_tangent, const Vec& last_tangent) {
    const auto slope = [&](const Vec& tangent) {
        return 2 * norm(chord) / (1 + dot(tangent, unit_along(chord))) * tangent;
    };
    return {slope(first_tangent) - chord, chord - slope(last_tangent)};
}

// The normal at the origin of the quadric that best fits these offsets. A term in the square of the
// height makes it exact for spheres and cylinders.
Vec fitted_normal(const Vec& guess, const std::vector<Vec>& offsets) {
    constexpr int kPasses = 4;
    constexpr int kTerms = 5;
    // Decides a curvature that the nodes leave open, as across a wall of one layer.
    constexpr double kFlatteningWeight = 1e-2;
    const double scale = norm(std::ranges::min(offsets, {}, norm));
    const int count = static_cast<int>(offsets.size());
    const Vec u = unit_along(cross(guess, offsets[0]));
    const Vec v = cross(guess, u);
    Matrix terms(count + 3, kTerms);
    Matrix heights(count + 3, 1);
    Matrix squares(count + 3, 1);
    for (int i = 0; i < count; ++i) {
        const Vec offset = 1 / scale * offsets[i];
        const double x = dot(offset, u);
        const double y = dot(offset, v);
        const double weight = 1 / dot(offset, offset);
        const std::array row{x, y, x * x, std::numbers::sqrt2 * x * y, y * y};
        for (int term = 0; term < kTerms; ++term) terms(i, term) = weight * row[term];
        heights(i, 0) = weight * dot(offset, guess);
        squares(i, 0) = heights(i, 0) * dot(offset, guess);
    }
    for (int i = 0; i < 3; ++i) terms(count + i, 2 + i) = kFlatteningWeight;
    const Matrix least_squares = inverse(transposed(terms) * terms) * transposed(terms);
    std::vector<double> fit(kTerms);
    for (int pass = 0; pass < kPasses; ++pass) {
        const double mean = (fit[2] + fit[4]) / 2;
        const double spread = std::hypot((fit[2] - fit[4]) / 2, fit[3] / std::numbers::sqrt2);
        fit =
            (least_squares * (heights + -(mean + std::copysign(spread, mean)) * squares)).values();
    }
    return unit_along(guess - fit[0] * u - fit[1] * v);
}

/// The smooth patches of a wall in 3D.
class Patches {
public:
    Patches(std::span<const Vec> points, std::span<const Facet> facets, double least_cosine)
        : points_(points),
          facets_(facets),
          least_cosine_(least_cosine),
          lines_(points, least_cosine, true) {
        for (size_t facet = 0; facet < facets.size(); ++facet) {
            for (const EdgeKey& edge : facets[facet].edges()) sides_[edge].push_back(facet);
        }
        for (const auto& entry : sides_) lines_.add(entry.first);
        measure_bends();
        find_creases();
    }

    /// The facets on each edge.
    const std::map<EdgeKey, std::vector<size_t>>& sides() const { return sides_; }

    bool is_smooth(const EdgeKey& edge) const {
        const std::vector<size_t>& both = sides_.at(edge);
        return both.size() == 2 &&
               dot(facets_[both[0]].normal, facets_[both[1]].normal) >= least_cosine_ &&
               !creases_.contains(edge);
    }

    /// The angle between the two facets on an edge.
    double turn_across(const EdgeKey& edge) const {
        const std::vector<size_t>& both = sides_.at(edge);
        return angle_between(facets_[both[0]].normal, facets_[both[1]].normal);
    }

    /// The unit tangent of a smooth edge at a node, toward its other one.
    Vec tangent(std::int64_t at, std::int64_t toward) {
        if (is_in_straight_run(at, toward)) return lines_.direction(at, toward);
        const Fan fan = fan_at(at, sides_.at(edge_key(at, toward))[0]);
        const auto [known, fresh] = normals_.try_emplace({at, *fan.facets.begin()});
        if (fresh) known->second = normal_at(at, fan);
        const Vec chord = points_[toward] - points_[at];
        return unit_along(chord - dot(chord, known->second) * known->second);
    }

private:
    /// The facets round a node, up to any sharp edge.
    struct Fan {
        std::set<size_t> facets;
        bool is_closed = true;
        double greatest_turn = 0;
        std::set<std::int64_t> spokes = {};  ///< The other ends of its edges at the node.
    };

    Fan fan_at(std::int64_t node, size_t first) const {
        Fan fan{{first}};
        for (std::vector<size_t> pending{first}; !pending.empty();) {
            const Facet& facet = facets_[pending.back()];
            pending.pop_back();
            for (const EdgeKey& edge : facet.edges()) {
                if (edge[0] != node && edge[1] != node) continue;
                if (!fan.spokes.insert(edge[0] + edge[1] - node).second) continue;
                const bool smooth = is_smooth(edge);
                if (smooth) fan.greatest_turn = std::max(fan.greatest_turn, turn_across(edge));
                fan.is_closed = fan.is_closed && smooth;
                for (const size_t side : sides_.at(edge)) {
                    if (smooth && fan.facets.insert(side).second) pending.push_back(side);
                }
            }
        }
        return fan;
    }

    void measure_bends() {
        bends_.assign(facets_.size(), HUGE_VAL);
        std::set<std::pair<std::int64_t, size_t>> seen;
        for (size_t facet = 0; facet < facets_.size(); ++facet) {
            for (const std::int64_t node : facets_[facet].corners) {
                if (seen.erase({node, facet}) > 0) continue;
                const Fan fan = fan_at(node, facet);
                for (const size_t each : fan.facets) {
                    if (each > facet) seen.emplace(node, each);
                    if (fan.is_closed) bends_[each] = std::min(bends_[each], fan.greatest_turn);
                }
            }
        }
        // A facet in a plane's corner has no node inside the plane, but its neighbours have.
        for (int sweep = 0; sweep < 2; ++sweep) {
            const std::vector<double> before = bends_;
            for (const auto& [edge, both] : sides_) {
                if (!is_smooth(edge)) continue;
                const double joined =
                    std::max(turn_across(edge), std::min(before[both[0]], before[both[1]]));
                for (const size_t side : both) bends_[side] = std::min(bends_[side], joined);
            }
        }
    }

    // A crease borders a plane, or else straight runs end along it, as at a cylinder's flare.
    void find_creases() {
        std::map<std::int64_t, double> corners;
        for (const auto& [node, others] : lines_.neighbours()) {
            for (const std::int64_t from : others) {
                if (lines_.has_corner(from, node))
                    corners[node] = std::max(corners[node], lines_.turn(from, node));
            }
        }
        for (const auto& [edge, both] : sides_) {
            if (!is_smooth(edge)) continue;
            const double turn = turn_across(edge);
            const auto has_like_corner = [&](std::int64_t node) {
                return corners.contains(node) && corners[node] < 2 * turn &&
                       turn < 2 * corners[node];
            };
            if (is_crease(turn, bends_[both[0]], bends_[both[1]]) ||
                std::ranges::all_of(edge, has_like_corner))
                creases_.insert(edge);
        }
    }

    bool is_in_straight_run(std::int64_t a, std::int64_t b) const {
        return std::min(lines_.turn(a, b), lines_.turn(b, a)) <= kNoTurn;
    }

    /// The normal of the plane that reaches the fan's node, if there is exactly one such plane.
    std::optional<Vec> normal_of_plane(const Fan& fan) const {
        std::optional<Vec> normal;
        for (const size_t facet : fan.facets) {
            if (!is_flat_beside(bends_[facet], fan.greatest_turn)) continue;
            if (!normal) normal = facets_[facet].normal;
            if (!is_flat_beside(angle_between(*normal, facets_[facet].normal), fan.greatest_turn))
                return std::nullopt;
        }
        return normal;
    }

    // A plane or a straight run keeps its direction up to its end.
    Vec normal_at(std::int64_t node, const Fan& fan) const {
        constexpr double kLeastCosineOfOneLine = 0.9;
        if (const auto normal = normal_of_plane(fan)) return *normal;
        const Vec normal = estimated_normal(node, fan);
        std::optional<Vec> run;
        for (const std::int64_t other : fan.spokes) {
            if (!is_in_straight_run(node, other)) continue;
            const Vec along = lines_.direction(node, other);
            // Two runs that cross give the tangent plane.
            if (run && std::abs(dot(*run, along)) < kLeastCosineOfOneLine)
                return unit_along(cross(*run, along));
            run = along;
        }
        return run ? unit_along(normal - dot(normal, *run) * *run) : normal;
    }

    Vec estimated_normal(std::int64_t node, const Fan& fan) const {
        constexpr size_t kFewestNodes = 7;
        Vec total;
        std::map<std::int64_t, size_t> near;  // Each node, with a facet of it in this patch.
        const auto add_nodes = [&](const Fan& around) {
            for (const size_t facet : around.facets) {
                for (const std::int64_t corner : facets_[facet].corners)
                    near.emplace(corner, facet);
            }
        };
        for (const size_t facet : fan.facets) total += facets_[facet].normal;
        const Vec mean = unit_along(total);
        add_nodes(fan);
        if (!fan.is_closed || near.size() < kFewestNodes) {
            for (const auto& [other, facet] : std::map(near)) add_nodes(fan_at(other, facet));
        }
        std::vector<Vec> offsets;
        for (const auto& entry : near) {
            if (entry.first != node) offsets.push_back(points_[entry.first] - points_[node]);
        }
        const Vec fitted = fitted_normal(mean, offsets);
        return dot(fitted, mean) >= std::max(least_cosine_, 0.5) ? fitted : mean;
    }

    std::span<const Vec> points_;
    std::span<const Facet> facets_;
    double least_cosine_;
    NodeLines lines_;
    // For each facet, the greatest turn round whichever of its corners is flattest.
    std::vector<double> bends_;
    std::set<EdgeKey> creases_;
    std::map<EdgeKey, std::vector<size_t>> sides_;
    std::map<std::pair<std::int64_t, size_t>, Vec> normals_;  // By node, and its fan's first facet.
};

void survey_corners(const NodeLines& lines, std::span<const Vec> points, SmoothWall& wall) {
    std::set<std::int64_t> nodes;
    for (const auto& entry : wall.bulges) nodes.insert(entry.first.begin(), entry.first.end());
    for (const std::int64_t node : nodes) {
        const std::vector<std::int64_t>& others = lines.neighbours().at(node);
        if (lines.beyond(others[0], node))
            note_turn(lines.turn(others[0], node), points[node], wall);
        else if (others.size() > 1)
            ++wall.sharp;
    }
}

}  // namespace

SmoothWall smooth_wall(const ContinuedWall& faceted, double feature_angle) {
    const std::vector<Vec>& points = faceted.points;
    // An angle that equals the limit, as in a regular polygon, is smooth on every side alike.
    const double least_cosine = std::cos(feature_angle) - kNoTurn;
    SmoothWall wall;
    for (const Facet& facet : std::span(faceted.facets).first(faceted.own_facets)) {
        for (const EdgeKey& edge : facet.edges()) wall.bulges[edge] = {};
    }
    // The feature lines are the wall itself in 2D, and its sharp edges and borders in 3D.
    NodeLines features(points, least_cosine, false);
    std::optional<Patches> patches;
    if (faceted.facets[0].shape->dims == 1) {
        for (const Facet& facet : faceted.facets) features.add(facet.edges()[0]);
        survey_corners(features, points, wall);
    } else {
        patches.emplace(points, faceted.facets, least_cosine);
        for (const auto& [edge, sides] : patches->sides()) {
            if (patches->is_smooth(edge)) continue;
            features.add(edge);
            wall.sharp += sides.size() > 1 && wall.bulges.contains(edge) ? 1 : 0;
        }
    }
    for (auto& [edge, bulge] : wall.bulges) {
        const auto [a, b] = edge;
        const bool is_smooth = patches && patches->is_smooth(edge);
        const auto tangent = [&](std::int64_t at, std::int64_t toward) {
            return is_smooth ? patches->tangent(at, toward) : features.tangent(at, toward);
        };
        bulge = bulge_between(points[b] - points[a], tangent(a, b), -1 * tangent(b, a));
        if (is_smooth) note_turn(patches->turn_across(edge), 0.5 * (points[a] + points[b]), wall);
    }
    return wall;
}

}  // namespace hexflux
