#include "selections.hpp"

#include <algorithm>
#include <unordered_set>

#include "hexflux/mesh/formats/vertex_lists.hpp"

namespace hexflux::cgns {

namespace {

/// A face in several lists goes to one condition, and to each connection that has any evidence.
void assign_vertex_lists(const FileCells& mesh, const OuterFaces& outer,
                         const std::vector<Selection*>& selections, size_t condition_count) {
    if (std::ranges::all_of(selections,
                            [](const Selection* each) { return each->vertices.empty(); }))
        return;
    std::vector<std::vector<std::int64_t>> lists(selections.size());
    std::ranges::transform(selections, lists.begin(), &Selection::vertices);
    for (const auto& [face, claims] : claims_of_vertex_lists(mesh, outer, lists)) {
        bool has_condition = false;
        for (const auto& [list, evidence] : claims) {
            const bool is_outdone =
                evidence == VertexClaim::Evidence::none && claims[0].evidence != evidence;
            if (!is_outdone && (list >= condition_count || !std::exchange(has_condition, true)))
                selections[list]->outer.push_back(face);
        }
    }
}

/// Refuses a list that holds a whole one of these cells, or a corner that is on none of its faces.
void require_surface(const FileCells& mesh, const Condition& condition,
                     const std::vector<const FileCells::Cell*>& cells,
                     const std::unordered_set<std::int64_t>& off_outer_faces) {
    const Selection& selection = condition.selection;
    const std::unordered_set listed(selection.vertices.begin(), selection.vertices.end());
    std::unordered_set<std::int64_t> on_faces;
    for (const Corners& face : selection.inner) on_faces.insert(face.begin(), face.end());
    for (const FileCells::Cell* cell : cells) {
        const auto corners = mesh.corners_of(*cell);
        const bool is_whole = std::ranges::all_of(
            corners, [&](std::int64_t corner) { return listed.contains(corner); });
        for (const std::int64_t corner : corners) {
            if (!off_outer_faces.contains(corner) || (!is_whole && on_faces.contains(corner)))
                continue;
            throw InputError(
                "{}: the vertices of the condition '{}' form no surface at {}. Give it by its "
                "faces, "
                "with the GridLocation FaceCenter",
                mesh.file, excerpt(condition.name),
                format_position(mesh.points[corner], cell->type->dims()));
        }
    }
}

/// Any inner face near a corner of a wall may have all its corners in that wall's list. So a face
/// is taken only if it has a vertex that none of the list's outer faces explains.
void find_inner_faces_of_lists(const FileCells& mesh, const OuterFaces& outer,
                               std::vector<Condition>& conditions) {
    std::vector<std::unordered_set<std::int64_t>> unexplained;
    std::vector<bool> is_wanted(mesh.points.size());
    for (const Condition& condition : conditions) {
        const std::vector<std::int64_t>& vertices = condition.selection.vertices;
        auto& left = unexplained.emplace_back(vertices.begin(), vertices.end());
        const std::vector<size_t> faces = outer.among(vertices);
        for (const size_t face : faces) {
            for (const std::int64_t corner : outer[face]) left.erase(corner);
        }
        // A list of no type that reaches inside from the outer faces is of a volume.
        if (!condition.is_physical && !faces.empty()) left.clear();
        for (const std::int64_t vertex : left) is_wanted[vertex] = true;
    }
    const auto wanted = [&](std::int64_t corner) -> bool { return is_wanted[corner]; };
    FileFaces nearby;
    std::vector<const FileCells::Cell*> cells;
    for (const FileCells::Cell& cell : mesh.cells) {
        if (std::ranges::none_of(mesh.corners_of(cell), wanted)) continue;
        cells.push_back(&cell);
        for (const std::vector<int>& side : sides_of(*cell.type->shape)) {
            const Corners corners = without_repeats(corners_round(mesh.nodes_of(cell), side));
            if (std::ssize(corners) >= cell.type->dims()) nearby.add(corners);
        }
    }
    for (size_t i = 0; i < conditions.size(); ++i) {
        const auto is_unexplained = [&](std::int64_t corner) {
            return unexplained[i].contains(corner);
        };
        for (const size_t face : nearby.among(conditions[i].selection.vertices)) {
            if (std::ranges::any_of(nearby[face], is_unexplained))
                conditions[i].selection.inner.push_back(nearby[face]);
        }
        if (conditions[i].is_physical && !conditions[i].selection.inner.empty())
            require_surface(mesh, conditions[i], cells, unexplained[i]);
    }
}

}  // namespace

void find_selected_faces(const FileCells& mesh, const OuterFaces& outer,
                         std::vector<Condition>& conditions, std::vector<Connection>& connections) {
    std::vector<Selection*> selections;
    selections.reserve(conditions.size() + 2 * connections.size());
    for (Condition& condition : conditions) selections.push_back(&condition.selection);
    for (Connection& connection : connections) {
        for (Selection& side : connection.sides) selections.push_back(&side);
    }
    const int dims = mesh.dims();
    for (Selection* selection : selections) {
        for (const Corners& given : selection->faces) {
            const Corners corners = without_repeats(given);
            if (const auto face = outer.find(corners)) {
                selection->outer.push_back(*face);
            } else if (shape_with_corners(dims - 1, corners.size()) != nullptr) {
                selection->inner.push_back(corners);
            }
        }
    }
    assign_vertex_lists(mesh, outer, selections, conditions.size());
    find_inner_faces_of_lists(mesh, outer, conditions);
}

}  // namespace hexflux::cgns
