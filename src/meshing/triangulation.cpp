#include "triangulation.hpp"

#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {
namespace {

bool runs_along(const Triangulation::Triangle& triangle, std::int64_t from, std::int64_t to) {
    return triangle[(std::ranges::find(triangle, from) - triangle.begin() + 1) % 3] == to;
}

}  // namespace

Triangulation Triangulation::welded(const std::vector<Vec>& corners, double tolerance) {
    constexpr size_t kNearest = 4;
    Triangulation surface{corners};
    std::ranges::sort(surface.points);
    surface.points.erase(std::ranges::unique(surface.points).begin(), surface.points.end());
    Bounds bounds;
    for (const Vec& point : surface.points) bounds.add(point);
    const PointTree tree(surface.points);
    SamePoints same(surface.points.size());
    for (size_t point = 0; point < surface.points.size(); ++point) {
        for (const size_t other : tree.nearest(surface.points[point], kNearest)) {
            if (norm(surface.points[other] - surface.points[point]) < tolerance * bounds.size())
                same.join(other, point);
        }
    }
    for (size_t first = 0; first + 2 < corners.size(); first += 3) {
        Triangle t;
        for (size_t i = 0; i < 3; ++i)
            t[i] = same.root(std::ranges::lower_bound(surface.points, corners[first + i]) -
                             surface.points.begin());
        if (t[0] != t[1] && t[1] != t[2] && t[2] != t[0]) surface.triangles.push_back(t);
    }
    surface.labels.resize(surface.triangles.size());
    return surface;
}

Triangulation Triangulation::of(const FileCells& cells) {
    Triangulation surface{cells.points};
    for (const FileCells::Cell& cell : cells.cells) {
        const auto nodes = cells.nodes_of(cell);
        if (cell.type->shape != &Shape::tri()) continue;
        surface.triangles.push_back({nodes[0], nodes[1], nodes[2]});
        surface.labels.push_back(cell.group);
    }
    return surface;
}

std::array<Vec, 3> Triangulation::corners_of(size_t triangle) const {
    const auto& [a, b, c] = triangles[triangle];
    return {points[a], points[b], points[c]};
}

Vec Triangulation::area_of(size_t triangle) const {
    const auto [a, b, c] = corners_of(triangle);
    return 0.5 * cross(b - a, c - a);
}

bool Triangulation::meet_sharply(size_t first, size_t second) const {
    return (labels[first] == 0 || labels[first] != labels[second]) &&
           angle_between(area_of(first), area_of(second)) > kSharpTurn;
}

Bounds Triangulation::bounds() const {
    Bounds bounds;
    for (const Triangle& triangle : triangles) {
        for (const std::int64_t point : triangle) bounds.add(points[point]);
    }
    return bounds;
}

std::map<Triangulation::Edge, std::vector<size_t>> Triangulation::edges() const {
    std::map<Edge, std::vector<size_t>> all;
    for (size_t t = 0; t < triangles.size(); ++t) {
        for (int i = 0; i < 3; ++i) {
            const auto [low, high] = std::minmax(triangles[t][i], triangles[t][(i + 1) % 3]);
            all[{low, high}].push_back(t);
        }
    }
    return all;
}

// Facets are weighted by their angles, so it does not matter how a face was cut into slivers.
std::vector<std::array<Vec, 3>> Triangulation::smooth_normals(double angle) const {
    std::vector<std::vector<Vec>> weighted(points.size());
    for (size_t t = 0; t < triangles.size(); ++t) {
        const auto at = corners_of(t);
        for (int i = 0; i < 3 && norm(area_of(t)) > 0; ++i)
            weighted[triangles[t][i]].push_back(
                angle_between(at[(i + 1) % 3] - at[i], at[(i + 2) % 3] - at[i]) *
                unit_along(area_of(t)));
    }
    std::vector<std::array<Vec, 3>> normals(triangles.size());
    for (size_t t = 0; t < triangles.size(); ++t) {
        const Vec own = area_of(t);
        for (int i = 0; i < 3 && norm(own) > 0; ++i) {
            for (const Vec& normal : weighted[triangles[t][i]]) {
                if (angle_between(normal, own) < angle) normals[t][i] += normal;
            }
            normals[t][i] = unit_along(normals[t][i]);
        }
    }
    return normals;
}

void Triangulation::orient() {
    const auto sharing = edges();
    std::vector<bool> reached(triangles.size());
    for (size_t seed = 0; seed < triangles.size(); ++seed) {
        if (reached[seed]) continue;
        reached[seed] = true;
        for (std::vector pending{seed}; !pending.empty();) {
            const Triangle own = triangles[pending.back()];
            pending.pop_back();
            for (int i = 0; i < 3; ++i) {
                const auto [from, to] = std::pair(own[i], own[(i + 1) % 3]);
                for (const size_t other : sharing.at({std::min(from, to), std::max(from, to)})) {
                    if (reached[other]) continue;
                    reached[other] = true;
                    if (runs_along(triangles[other], from, to))
                        std::ranges::reverse(triangles[other]);
                    pending.push_back(other);
                }
            }
        }
    }
}

void Triangulation::clip(int axis, double place, int sign, double tolerance) {
    for (Vec& point : points) {
        if (std::abs(point[axis] - place) <= tolerance) point[axis] = place;
    }
    const auto height = [&](std::int64_t point) { return sign * (points[point][axis] - place); };
    std::map<Edge, std::int64_t> cuts;
    const auto cut = [&](std::int64_t a, std::int64_t b) {
        const auto [found, is_new] =
            cuts.try_emplace({std::min(a, b), std::max(a, b)}, std::ssize(points));
        if (is_new) {
            points.push_back(points[a] +
                             height(a) / (height(a) - height(b)) * (points[b] - points[a]));
            points.back()[axis] = place;
        }
        return found->second;
    };
    const std::vector<int> labels_before = std::exchange(labels, {});
    auto next_label = labels_before.begin();
    for (const Triangle& triangle : std::exchange(triangles, {})) {
        const int label = *next_label++;
        if (std::ranges::none_of(triangle, [&](std::int64_t point) { return height(point) > 0; }))
            continue;
        Corners kept;
        for (int i = 0; i < 3; ++i) {
            const auto [from, to] = std::pair(triangle[i], triangle[(i + 1) % 3]);
            if (height(from) >= 0) kept.push_back(from);
            if (height(from) * height(to) < 0) kept.push_back(cut(from, to));
        }
        for (size_t i = 2; i < kept.size(); ++i)
            triangles.push_back({kept[0], kept[i - 1], kept[i]});
        labels.resize(triangles.size(), label);
    }
}

std::string Triangulation::gmsh_text() const {
    std::string text =
        fmt::format("$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n", points.size());
    for (size_t i = 0; i < points.size(); ++i)
        text += fmt::format("{} {} {} {}\n", i + 1, points[i][0], points[i][1], points[i][2]);
    text += fmt::format("$EndNodes\n$Elements\n{}\n", triangles.size());
    for (size_t i = 0; i < triangles.size(); ++i) {
        const auto& [a, b, c] = triangles[i];
        text += fmt::format("{} 2 2 0 {} {} {} {}\n", i + 1, labels[i], a + 1, b + 1, c + 1);
    }
    return text + "$EndElements\n";
}

}  // namespace hexflux
