#include "hexflux/mesh/collapsed_cells.hpp"

#include <algorithm>
#include <numeric>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

bool repeats_a_corner(std::span<const std::int64_t> corners) {
    return std::ranges::any_of(
        corners, [&](std::int64_t corner) { return std::ranges::count(corners, corner) > 1; });
}

/// The cell that a collapsed one becomes.
struct Reshaping {
    const CellType* type = nullptr;  ///< Null if the collapsed cell has no known shape.
    /// For each of its nodes, the weights of the collapsed cell's nodes.
    std::vector<std::vector<double>> weights = {};
};

/// `pattern` has, for each corner, the first corner that is the same point.
Reshaping reshaping_of(const CellType& type, const Corners& pattern) {
    std::vector<Corners> sides;
    for (const std::vector<int>& side : sides_of(*type.shape)) {
        const Corners corners = without_repeats(corners_round(pattern, side));
        if (std::ssize(corners) >= type.dims()) sides.push_back(corners);
    }
    const Corners corners = corners_within(sides);
    const Shape* shape = shape_with_corners(type.dims(), corners.size());
    if (shape == nullptr || repeats_a_corner(corners) ||
        corners.size() != std::set(pattern.begin(), pattern.end()).size())
        return {};

    Reshaping result{&complete_cell_type(*shape, type.order)};
    const std::vector<Vec> places = node_places(*result.type);
    std::vector<Vec> collapsed_corners;
    for (const std::int64_t corner : pattern)
        collapsed_corners.push_back(places[std::ranges::find(corners, corner) - corners.begin()]);
    const CellType& straight = complete_cell_type(*type.shape, 1);
    for (const std::int64_t corner : corners) result.weights.emplace_back(type.nodes)[corner] = 1;
    for (size_t node = corners.size(); node < places.size(); ++node) {
        result.weights.push_back(
            shape_functions(type, nearest_place(straight, collapsed_corners, places[node])));
    }
    return result;
}

std::int64_t weighted_node(FileCells& mesh, const Corners& nodes,
                           const std::vector<double>& weights) {
    constexpr double kRoundOff = 1e-12;
    const auto counts = [](double weight) { return std::abs(weight) > kRoundOff; };
    if (std::ranges::count_if(weights, counts) == 1)
        return nodes[std::ranges::find_if(weights, counts) - weights.begin()];
    const Vec origin = mesh.points[nodes[0]];
    Vec offset;
    for (size_t i = 0; i < nodes.size(); ++i)
        offset += weights[i] * (mesh.points[nodes[i]] - origin);
    mesh.points.push_back(origin + offset);
    return std::ssize(mesh.points) - 1;
}

void replace_nodes(FileCells& mesh, FileCells::Cell& cell, const CellType& type,
                   const Corners& nodes) {
    cell.type = &type;
    cell.first_node = mesh.cell_nodes.size();
    mesh.cell_nodes.insert(mesh.cell_nodes.end(), nodes.begin(), nodes.end());
}

}  // namespace

void join_collapsed_edges(const FileCells& mesh, SamePoints& same,
                          const std::set<std::int64_t>& on_axis) {
    // An edge has collapsed if it is below double precision's round-off for the whole mesh. Single
    // precision's suffices only if the opposite edge is far longer, as wall cells can be that thin.
    constexpr double kDoubleRounding = 1e-14;
    constexpr double kSingleRounding = 3e-7;
    constexpr double kTaper = 1e-4;
    constexpr double kStatedTaper = 1e-2;
    const int dims = mesh.dims();
    if (dims < 2) return;
    double radius = 0;
    for (const std::int64_t node : mesh.cell_nodes)
        radius = std::max(radius, norm(mesh.points[node]));
    const CornerLists whole_triangle{{0, 1, 2}};
    const CornerLists whole_quad{{0, 1, 2, 3}};
    for (const FileCells::Cell& cell : mesh.cells) {
        if (cell.type->dims() != dims) continue;
        const auto corners = mesh.corners_of(cell);
        for (const std::vector<int>& ring : dims == 3             ? sides_of(*cell.type->shape)
                                            : corners.size() == 3 ? whole_triangle
                                                                  : whole_quad) {
            const auto corner = [&](size_t i) { return corners[ring[i % ring.size()]]; };
            std::array<double, 4> lengths{};
            for (size_t i = 0; i < ring.size(); ++i)
                lengths[i] = norm(mesh.points[corner(i)] - mesh.points[corner(i + 1)]);
            for (size_t i = 0; i < ring.size(); ++i) {
                const double opposite = ring.size() == 4 ? lengths[(i + 2) % 4] : 0;
                if (lengths[i] <= kDoubleRounding * radius ||
                    (lengths[i] <= kTaper * opposite &&
                     lengths[i] <= kSingleRounding * norm(mesh.points[corner(i)])) ||
                    (lengths[i] <= kStatedTaper * opposite && on_axis.contains(corner(i)) &&
                     on_axis.contains(corner(i + 1))))
                    same.join(corner(i), corner(i + 1));
            }
        }
    }
}

void reshape_collapsed_cells(FileCells& mesh) {
    const int dims = mesh.dims();
    if (dims < 2) return;
    SamePoints same(mesh.points.size());
    join_collapsed_edges(mesh, same);
    same.apply(mesh.cell_nodes);
    for (FileCells::PeriodicCopy& copy : mesh.periodic_copies) {
        for (const auto& [node, original] : std::exchange(copy.originals, {}))
            copy.originals[same.root(node)] = same.root(original);
    }

    std::map<std::pair<const CellType*, Corners>, Reshaping> reshapings;
    for (FileCells::Cell& cell : mesh.cells) {
        const auto corners = mesh.corners_of(cell);
        if (cell.type->dims() < dims - 1 || !repeats_a_corner(corners)) continue;
        if (cell.type->dims() < dims) {
            const Corners left = without_repeats(corners);
            if (const Shape* shape = shape_with_corners(dims - 1, left.size())) {
                replace_nodes(mesh, cell, complete_cell_type(*shape, 1), left);
            } else {
                cell.group = 0;
            }
            continue;
        }
        Corners pattern;
        for (const std::int64_t corner : corners)
            pattern.push_back(std::ranges::find(corners, corner) - corners.begin());
        const auto [entry, fresh] = reshapings.try_emplace({cell.type, pattern});
        if (fresh) entry->second = reshaping_of(*cell.type, pattern);
        const auto& [type, weights] = entry->second;
        if (type == nullptr) {
            throw InputError(
                "{}: element {} at {} is a collapsed {}: its {} distinct corners are flat, or make "
                "none of the usual shapes",
                mesh.file, cell.label, format_position(mesh.points[corners[0]], dims),
                cell.type->shape->noun, std::set(pattern.begin(), pattern.end()).size());
        }
        const Corners before(mesh.nodes_of(cell).begin(), mesh.nodes_of(cell).end());
        Corners nodes;
        for (const std::vector<double>& row : weights)
            nodes.push_back(weighted_node(mesh, before, row));
        replace_nodes(mesh, cell, *type, nodes);
    }
}

}  // namespace hexflux
