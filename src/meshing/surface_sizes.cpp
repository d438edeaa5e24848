#include "surface_sizes.hpp"

namespace hexflux {
namespace {

// Facets that turn by more than this, in radians, are not taken for one curved surface.
constexpr double kCurvedTurn = 0.7;

// The greatest rate at which the smooth surface's normal turns along a side of each triangle.
std::vector<double> facet_curvatures(const Triangulation& surface) {
    const auto normals = surface.smooth_normals(kCurvedTurn);
    std::vector<double> curvatures(surface.triangles.size());
    for (size_t t = 0; t < surface.triangles.size(); ++t) {
        const std::array<Vec, 3>& smooth = normals[t];
        const auto at = surface.corners_of(t);
        const double longest =
            std::max({norm(at[1] - at[0]), norm(at[2] - at[1]), norm(at[0] - at[2])});
        for (int i = 0; i < 3; ++i) {
            // Across a side that is far shorter than the others, the normals are mostly noise.
            const double side = std::max(norm(at[(i + 1) % 3] - at[i]), 1e-3 * longest);
            curvatures[t] =
                std::max(curvatures[t], angle_between(smooth[i], smooth[(i + 1) % 3]) / side);
        }
    }
    return curvatures;
}

template <class Visit>
void each_along(const Vec& from, const Vec& to, double spacing, Visit visit) {
    const int count = 1 + static_cast<int>(norm(to - from) / spacing);
    for (int i = 0; i < count; ++i) visit(from + (i + 0.5) / count * (to - from));
}

}  // namespace

std::vector<SizeField::Source> surface_sources(const Triangulation& surface,
                                               const SurfaceSizes& sizes) {
    std::vector<SizeField::Source> sources;
    const auto add = [&](const Vec& point, double wanted, bool has_wake) {
        const double size = std::clamp(wanted, sizes.shortest, sizes.longest);
        sources.push_back({point, size});
        if (!has_wake || sizes.wake_growth == 0) return;
        const double start = std::max(size, sizes.at_sharp_edge);
        for (double along = start; along < sizes.wake_length;) {
            sources.push_back({point + Vec(along, 0, 0), start + sizes.wake_growth * along});
            along += sources.back().size;
        }
    };
    const std::vector<double> curvatures = facet_curvatures(surface);
    for (size_t t = 0; t < surface.triangles.size(); ++t) {
        const Vec normal = unit_along(surface.area_of(t));
        if (!std::isfinite(normal[0])) continue;
        const double size = std::clamp(sizes.turn / curvatures[t], sizes.shortest, sizes.longest);
        // Rows run from the shortest side to the corner opposite, so a sliver has just one.
        auto at = surface.corners_of(t);
        std::ranges::rotate(at, at.begin() + std::ranges::min({0, 1, 2}, {}, [&](int i) {
                                    return norm(at[(i + 1) % 3] - at[i]);
                                }));
        each_along(at[0], at[1], size / 2, [&](const Vec& start) {
            each_along(start, at[2], size / 2, [&](const Vec& point) {
                add(point, std::min(size, sizes.limit(point, normal)), false);
                if (std::abs(normal[0]) > 0.5) add(point, sizes.longest, true);
            });
        });
    }
    for (const auto& [edge, sides] : surface.edges()) {
        if (sides.size() == 2 && surface.meet_sharply(sides[0], sides[1]))
            each_along(surface.points[edge[0]], surface.points[edge[1]], sizes.at_sharp_edge / 2,
                       [&](const Vec& point) { add(point, sizes.at_sharp_edge, true); });
    }
    return sources;
}

}  // namespace hexflux
