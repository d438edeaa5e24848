#include "duct_ends.hpp"

#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

constexpr double kFlatTurn = 1e-3;
constexpr double kLeastTurnAtEnd = 0.6;

// How far a ray from a point of the surface goes before it meets the surface again.
double depth_along(const Triangulation& surface, const Vec& from, const Vec& direction,
                   double least) {
    double depth = HUGE_VAL;
    for (size_t t = 0; t < surface.triangles.size(); ++t) {
        const auto at = surface.corners_of(t);
        const Vec area = surface.area_of(t);
        const double distance = dot(at[0] - from, area) / dot(direction, area);
        const Vec hit = from + distance * direction;
        const auto is_inside = [&](int i) {
            return dot(cross(at[(i + 1) % 3] - at[i], hit - at[i]), area) >= 0;
        };
        if (distance > least && is_inside(0) && is_inside(1) && is_inside(2))
            depth = std::min(depth, distance);
    }
    return depth;
}

struct FlatPatch {
    DuctEnd end{};
    Vec moment = {};
    size_t largest = 0;  // Its largest triangle.
    std::vector<Vec> rim = {};
    std::array<bool, 2> wall_on_side{};
    bool is_sharp = true;
};

std::map<std::int64_t, FlatPatch> flat_patches(const Triangulation& surface) {
    const auto edges = surface.edges();
    const auto turn = [&](const std::vector<size_t>& sides) {
        return angle_between(surface.area_of(sides[0]), surface.area_of(sides.back()));
    };
    SamePoints same(surface.triangles.size());
    for (const auto& [edge, sides] : edges) {
        if (turn(sides) < kFlatTurn) same.join(sides[0], sides.back());
    }
    std::map<std::int64_t, FlatPatch> patches;
    for (size_t t = 0; t < surface.triangles.size(); ++t) {
        FlatPatch& patch = patches.try_emplace(same.root(t), FlatPatch{.largest = t}).first->second;
        const double area = norm(surface.area_of(t));
        patch.end.area += area;
        patch.moment += area * centre(surface.corners_of(t));
        if (area > norm(surface.area_of(patch.largest))) patch.largest = t;
    }
    for (const auto& [edge, sides] : edges) {
        if (sides.size() == 2 && same.root(sides[0]) == same.root(sides[1])) continue;
        for (size_t own = 0; own < sides.size(); ++own) {
            FlatPatch& patch = patches[same.root(sides[own])];
            const Vec& start = surface.points[edge[0]];
            patch.rim.insert(patch.rim.end(), {start, surface.points[edge[1]]});
            if (sides.size() == 1) continue;
            patch.end.perimeter += norm(patch.rim.back() - start);
            patch.is_sharp = patch.is_sharp && turn(sides) > kLeastTurnAtEnd;
            const Vec beyond = centre(surface.corners_of(sides[1 - own])) - start;
            patch.wall_on_side[dot(beyond, surface.area_of(patch.largest)) > 0 ? 1 : 0] = true;
        }
    }
    return patches;
}

}  // namespace

bool DuctEnd::holds(std::span<const Vec> corners) const {
    return std::ranges::all_of(corners, [&](const Vec& at) {
        return std::abs(dot(at - centre, inward)) < 1e-4 * radius &&
               norm(at - centre) < 1.01 * radius;
    });
}

// An end has the wall all on one side of it, which a step does not. A rectangular duct's sides do
// too, but they are longer than the duct is deep behind them.
std::vector<DuctEnd> duct_ends(const Triangulation& surface) {
    std::vector<DuctEnd> all;
    std::vector<DuctEnd> deep;
    std::vector<DuctEnd> across_x;
    for (auto& [root, patch] : flat_patches(surface)) {
        if (!patch.is_sharp || patch.wall_on_side[0] == patch.wall_on_side[1]) continue;
        DuctEnd& end = patch.end;
        end.centre = 1 / end.area * patch.moment;
        end.inward = (patch.wall_on_side[1] ? 1 : -1) * unit_along(surface.area_of(patch.largest));
        for (const Vec& point : patch.rim)
            end.radius = std::max(end.radius, norm(point - end.centre));
        all.push_back(end);
        if (depth_along(surface, centre(surface.corners_of(patch.largest)), end.inward,
                        1e-4 * end.radius) > 1.42 * end.radius)
            deep.push_back(end);
        if (std::abs(end.inward[0]) > 0.999) across_x.push_back(end);
    }
    std::vector<DuctEnd> ends = all.size() <= 2 ? all : deep.size() >= 2 ? deep : across_x;
    const double grain = 1e-3 * surface.bounds().size();
    std::ranges::sort(ends, {}, [&](const DuctEnd& end) {
        return std::array{std::round(end.centre[0] / grain), std::round(end.centre[1] / grain),
                          end.centre[2]};
    });
    return ends;
}

}  // namespace hexflux
