#include "bend_layers.hpp"

#include <queue>
#include <unordered_map>

namespace hexflux {
namespace {

// The wall's offset fades over this many times its height. The corner of a thin triangle then
// keeps four fifths of its angle.
constexpr double kReachInHeights = 20;

/// The point of a facet that is nearest to a given point.
struct Foot {
    double distance = HUGE_VAL;
    size_t facet = 0;
    std::array<double, 4> weights = {};
};

class WallField {
public:
    WallField(std::span<const Vec> points, std::span<const Facet> facets, const Bulges& wall)
        : points_(points), facets_(facets), wall_(wall) {
        for (size_t facet = 0; facet < facets.size(); ++facet) {
            double height = 0;
            for (const EdgeKey& edge : facets[facet].edges())
                height = std::max(height, wall.at(edge).height());
            for (const std::int64_t node : facets[facet].corners) {
                WallNode& at = nodes_[node];
                at.facets.push_back(facet);
                at.reach = std::max(at.reach, kReachInHeights * height);
            }
        }
    }

    /// Finds the wall's nearest point to x, by walking over the facets while the distance falls.
    Foot foot_of(const Vec& x, size_t start) const {
        Foot best = foot_on(x, start);
        for (size_t from = facets_.size(); from != best.facet;) {
            from = best.facet;
            for (const std::int64_t node : facets_[from].corners) {
                for (const size_t facet : nodes_.at(node).facets) {
                    if (const Foot foot = foot_on(x, facet); foot.distance < best.distance)
                        best = foot;
                }
            }
        }
        return best;
    }

    /// The fraction of the wall's offset that is left at this distance.
    double strength(const Foot& foot) const {
        const std::vector<std::int64_t>& corners = facets_[foot.facet].corners;
        double reach = 0;
        for (size_t i = 0; i < corners.size(); ++i)
            reach += foot.weights[i] * nodes_.at(corners[i]).reach;
        return foot.distance < reach ? 1 - foot.distance / reach : 0;
    }

    Vec offset(const Foot& foot) const {
        return strength(foot) * facets_[foot.facet].offset(points_, wall_, foot.weights);
    }

private:
    Foot foot_on(const Vec& x, size_t facet) const {
        const std::vector<std::int64_t>& corners = facets_[facet].corners;
        const size_t count = corners.size();
        std::array<Vec, 4> at;
        for (size_t i = 0; i < count; ++i) at[i] = points_[corners[i]] - x;
        Foot best{.facet = facet};
        const auto consider = [&](const std::array<double, 4>& weights) {
            Vec gap;
            for (size_t i = 0; i < count; ++i) gap += weights[i] * at[i];
            if (std::ranges::min(weights) >= 0 && norm(gap) < best.distance)
                best = {norm(gap), facet, weights};
        };
        if (count > 2) consider(projected(at, count == 4));
        const std::array<size_t, 4> round =
            count == 4 ? std::array<size_t, 4>{0, 1, 3, 2} : std::array<size_t, 4>{0, 1, 2, 0};
        for (size_t side = 0; side < (count == 2 ? 1 : count); ++side) {
            const size_t a = round[side];
            const size_t b = round[(side + 1) % count];
            const Vec chord = at[b] - at[a];
            std::array<double, 4> weights{};
            weights[b] = std::clamp(-dot(at[a], chord) / dot(chord, chord), 0.0, 1.0);
            weights[a] = 1 - weights[b];
            consider(weights);
        }
        return best;
    }

    // The weights of the place nearest the origin on a facet's surface, by Gauss-Newton steps.
    static std::array<double, 4> projected(const std::array<Vec, 4>& at, bool is_quad) {
        const Vec twist = is_quad ? at[0] - at[1] - at[2] + at[3] : Vec();
        double u = 0.5;
        double v = 0.5;
        for (int step = 0; step < (is_quad ? 5 : 1); ++step) {
            const Vec du = at[1] - at[0] + v * twist;
            const Vec dv = at[2] - at[0] + u * twist;
            const Vec gap = at[0] + u * (at[1] - at[0]) + v * dv;
            const Vec normal = cross(du, dv);
            u -= dot(cross(gap, dv), normal) / dot(normal, normal);
            v -= dot(cross(du, gap), normal) / dot(normal, normal);
        }
        if (!std::isfinite(u + v)) return {-1};
        if (!is_quad) return {1 - u - v, u, v, 0};
        return {(1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v};
    }

    struct WallNode {
        std::vector<size_t> facets;
        double reach = 0;
    };

    std::span<const Vec> points_;
    std::span<const Facet> facets_;
    const Bulges& wall_;
    std::unordered_map<std::int64_t, WallNode> nodes_;
};

// The cubic that has the field's departure from linear at a third and two thirds of the edge.
Bulge bulge_in(const WallField& field, const std::array<Vec, 2>& ends,
               const std::array<Foot, 2>& feet) {
    const auto departure = [&](double s) {
        const Vec x = ends[0] + s * (ends[1] - ends[0]);
        const Foot foot = std::ranges::min(field.foot_of(x, feet[0].facet),
                                           field.foot_of(x, feet[1].facet), {}, &Foot::distance);
        return field.offset(foot) - (1 - s) * field.offset(feet[0]) - s * field.offset(feet[1]);
    };
    const Vec near = departure(1.0 / 3);
    const Vec far = departure(2.0 / 3);
    return {4.5 * (2 * near - far), 4.5 * (2 * far - near)};
}

}  // namespace

Bulges bend_layers(const NodalMesh& mesh, const NodeElements& elements,
                   std::span<const Facet> facets, const Bulges& wall) {
    const WallField field(mesh.points, facets, wall);
    // A front goes out along the edges, so it never reaches through a thin body.
    std::unordered_map<std::int64_t, Foot> feet;
    std::queue<std::int64_t> front;
    const auto visit = [&](std::int64_t node, size_t facet) {
        if (feet.contains(node)) return;
        const Foot& foot = feet[node] = field.foot_of(mesh.points[node], facet);
        if (field.strength(foot) > 0) front.push(node);
    };
    for (size_t facet = 0; facet < facets.size(); ++facet) {
        for (const std::int64_t node : facets[facet].corners) visit(node, facet);
    }
    Bulges bulges;
    for (; !front.empty(); front.pop()) {
        const std::int64_t node = front.front();
        for (const std::int64_t element : elements[node]) {
            for (const EdgeKey& edge : straight_element(mesh, element).edges()) {
                const auto [a, b] = edge;
                if ((a != node && b != node) || wall.contains(edge) || bulges.contains(edge))
                    continue;
                visit(a + b - node, feet[node].facet);
                bulges[edge] =
                    bulge_in(field, {mesh.points[a], mesh.points[b]}, {feet[a], feet[b]});
            }
        }
    }
    return bulges;
}

}  // namespace hexflux
