#include "box_sides.hpp"

#include "hexflux/core/error.hpp"
#include "plane_fill.hpp"

namespace hexflux {
namespace {

using Segment = std::array<Vec, 2>;

// The body's open edges, and the parts of the box's edges that the fluid wets.
std::vector<Segment> rim_segments(const Bounds& box, const Triangulation& body, bool inside,
                                  const SizeField& sizes) {
    std::vector<Segment> segments;
    std::set<Vec> on_rims;
    for (const auto& [edge, triangles] : body.edges()) {
        if (triangles.size() > 1) continue;
        segments.push_back({body.points[edge[0]], body.points[edge[1]]});
        on_rims.insert(segments.back().begin(), segments.back().end());
    }
    for (const auto& ends : Shape::hex().edges) {
        Segment edge;
        for (int axis = 0; axis < 3; ++axis) {
            for (int end = 0; end < 2; ++end)
                edge[end][axis] =
                    (Shape::hex().corners[ends[end]][axis] < 0 ? box.low : box.high)[axis];
        }
        Bounds line;
        for (const Vec& end : edge) line.add(end);
        std::vector<Vec> stops{line.low};
        std::ranges::copy_if(on_rims, std::back_inserter(stops),
                             [&](const Vec& at) { return line.holds(at); });
        stops.push_back(line.high);
        for (size_t i = inside ? 1 : 0; i + 1 < stops.size(); i += 2) {
            const std::vector<Vec> corners = divided_line({stops[i], stops[i + 1]}, sizes);
            for (size_t j = 1; j < corners.size(); ++j)
                segments.push_back({corners[j - 1], corners[j]});
        }
    }
    return segments;
}

std::vector<Polygon> loops_in_plane(const std::vector<Segment>& segments, int axis, double place,
                                    const std::string& file) {
    std::map<Vec, std::vector<Vec>> joined;
    for (const auto& [a, b] : segments) {
        if (a[axis] != place || b[axis] != place) continue;
        joined[a].push_back(b);
        joined[b].push_back(a);
    }
    for (const auto& [point, others] : joined) {
        if (others.size() != 2)
            throw InputError(
                "{}: its cut by a side of the domain branches or ends at {}; move that side a "
                "little",
                file, format_position(point, 3));
    }
    std::vector<Polygon> loops;
    while (!joined.empty()) {
        Polygon& loop = loops.emplace_back();
        for (auto at = joined.begin(); at != joined.end();) {
            const auto [point, others] = *at;
            joined.erase(at);
            loop.corners.push_back(point);
            at = joined.find(others[joined.contains(others[0]) ? 0 : 1]);
        }
        loop.boundaries.assign(loop.corners.size(), "rim");
    }
    return loops;
}

}  // namespace

std::array<LooseTriangles, 6> box_sides(const Bounds& box, const Triangulation& body, bool inside,
                                        const SizeField& sizes, const std::string& file) {
    const std::vector<Segment> segments = rim_segments(box, body, inside, sizes);
    std::array<LooseTriangles, 6> sides;
    for (int side = 0; side < 6; ++side) {
        const int axis = side / 2;
        const double place = (side % 2 == 0 ? box.low : box.high)[axis];
        const std::vector<Polygon> loops = loops_in_plane(segments, axis, place, file);
        // A loop that is within an odd number of others is a hole in the innermost of those.
        const auto is_within = [&](const Polygon& inner, const Polygon& outer) {
            return &inner != &outer && encloses(outer.corners, inner.corners[0], axis);
        };
        const auto depth = [&](const Polygon& loop) {
            return std::ranges::count_if(
                loops, [&](const Polygon& other) { return is_within(loop, other); });
        };
        for (const Polygon& loop : loops) {
            if (depth(loop) % 2 == 1) continue;
            std::vector<Polygon> region{loop};
            std::ranges::copy_if(loops, std::back_inserter(region), [&](const Polygon& hole) {
                return is_within(hole, loop) && depth(hole) == depth(loop) + 1;
            });
            Triangulation filled = Triangulation::of(fill_plane(region, sizes, false, file));
            for (Vec& point : filled.points) point[axis] = place;
            for (size_t t = 0; t < filled.triangles.size(); ++t)
                sides[side].push_back(filled.corners_of(t));
        }
    }
    return sides;
}

}  // namespace hexflux
