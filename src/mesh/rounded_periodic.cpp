#include "hexflux/mesh/rounded_periodic.hpp"

#include <algorithm>
#include <set>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/periodic.hpp"
#include "hexflux/mesh/rotation_search.hpp"

namespace hexflux {

namespace {

// Relative to the largest coordinate. Two nodes may each be half a unit off in the sixth digit.
constexpr double kRounding = 2e-5;

using NodeCopies = std::map<std::int64_t, std::int64_t>;

struct PeriodicNodes {
    PeriodicGroups groups;
    std::array<std::set<std::int64_t>, 2> sides;
};

std::map<std::string, PeriodicNodes> periodic_nodes(const NodalMesh& mesh) {
    std::map<FaceKey, int> named;
    std::vector<std::optional<PeriodicName>> names(mesh.groups.size());
    std::ranges::transform(mesh.groups, names.begin(), periodic_name);
    for (const auto& [key, group] : mesh.named_faces) {
        if (names[group]) named.emplace(key, group);
    }
    std::map<std::string, PeriodicNodes> pairs;
    const auto face_nodes = mesh.face_nodes();
    for (std::int64_t number = 0; number < mesh.face_count() && !named.empty(); ++number) {
        const auto found = named.find(mesh.key_of(number));
        if (found == named.end()) continue;
        const auto& [name, side] = *names[found->second];
        PeriodicNodes& pair = pairs[name];
        pair.groups.names[side] = mesh.groups[found->second];
        pair.groups.faces[side].push_back(number);
        const auto [element, face] = mesh.side_of(number);
        for (const int node : face_nodes[*mesh.part_of(element).shape][face])
            pair.sides[side].insert(mesh.nodes_of(element)[node]);
    }
    return pairs;
}

std::vector<PointPair> point_pairs(const NodalMesh& mesh, const NodeCopies& copies) {
    std::vector<PointPair> pairs;
    for (const auto& [copy, original] : copies)
        pairs.push_back({mesh.points[original], mesh.points[copy]});
    return pairs;
}

std::optional<Vec> axis_of_plane(const NodalMesh& mesh) {
    return mesh.dims() == 2 ? std::optional(Vec(0, 0, 1)) : std::nullopt;
}

NodeCopies given_copies(const NodalMesh& mesh, const PeriodicNodes& pair) {
    const auto& [first, second] = pair.sides;
    NodeCopies copies;
    for (const NodeCopies& given : mesh.periodic_copies) {
        for (const auto& [copy, original] : given) {
            if (first.contains(original) && second.contains(copy)) copies[copy] = original;
            if (second.contains(original) && first.contains(copy)) copies[original] = copy;
        }
    }
    return copies;
}

/// Pairs the nodes by a motion, refitting a rough rotation. Returns none unless all pair off.
NodeCopies copies_by_motion(const NodalMesh& mesh, const PeriodicNodes& pair, Motion turn) {
    const std::vector<std::int64_t> originals(pair.sides[0].begin(), pair.sides[0].end());
    std::array<std::vector<Vec>, 2> points;
    for (const int side : {0, 1}) {
        for (const std::int64_t node : pair.sides[side]) points[side].push_back(mesh.points[node]);
    }
    const std::array centres{centre(points[0]), centre(points[1])};
    const PointTree tree(points[0]);
    for (int tries = turn.rotates() ? 3 : 1; tries > 0; --tries) {
        const Rotation back = turn.inverse_rotation();
        NodeCopies copies;
        std::set<size_t> taken;
        for (const std::int64_t node : pair.sides[1]) {
            const auto nearest = tree.nearest(back(mesh.points[node] - centres[1]) + centres[0]);
            if (nearest.empty()) return {};
            taken.insert(nearest[0]);
            copies[node] = originals[nearest[0]];
        }
        if (taken.size() == copies.size()) return copies;
        turn = fit_motion(point_pairs(mesh, copies), axis_of_plane(mesh));
    }
    return {};
}

bool snap_copies(NodalMesh& mesh, const NodeCopies& copies, const std::optional<Motion>& stated) {
    if (std::ssize(copies) < mesh.dims()) return false;
    const std::vector<PointPair> pairs = point_pairs(mesh, copies);
    double radius = 0;
    for (const auto& [from, to] : pairs) radius = std::max({radius, norm(from), norm(to)});
    const auto axis = axis_of_plane(mesh);
    const std::optional<Motion> motion = stated ? confirm_motion(*stated, pairs, mesh.dims())
                                                : snap_motion(fit_motion(pairs, axis), pairs, axis);
    if (!motion || !std::isfinite(norm(motion->offset)) ||
        largest_miss(*motion, pairs) > kRounding * radius)
        return false;
    const Rotation rotation = motion->rotation();
    for (const auto& [copy, original] : copies)
        mesh.points[copy] = rotation(mesh.points[original]) + motion->offset;
    return true;
}

bool sides_match(const NodalMesh& mesh, const PeriodicGroups& groups) {
    try {
        match_periodic(mesh, groups, std::nullopt);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

bool mend_pair(NodalMesh& mesh, const PeriodicNodes& pair) {
    const auto& [names, faces] = pair.groups;
    const std::optional<Motion> stated = mesh.stated.turn(names[0], names[1]);
    if (const NodeCopies given = given_copies(mesh, pair); !given.empty())
        return snap_copies(mesh, given, stated);
    if (snap_copies(mesh, copies_by_motion(mesh, pair, {}), stated)) return true;
    if (sides_match(mesh, pair.groups)) return false;
    if (stated) return snap_copies(mesh, copies_by_motion(mesh, pair, *stated), stated);
    const std::array sides{periodic_side(mesh, faces[0]), periodic_side(mesh, faces[1])};
    const auto rough = RotationSearch(mesh, sides[0], sides[1], std::nullopt).nearest_miss();
    return rough && snap_copies(mesh, copies_by_motion(mesh, pair, rough->motion), stated);
}

}  // namespace

bool mend_rounded_periodic(NodalMesh& mesh) {
    bool moved = false;
    for (const auto& [name, pair] : periodic_nodes(mesh)) {
        if (pair.sides[0].size() == pair.sides[1].size()) moved = mend_pair(mesh, pair) || moved;
    }
    return moved;
}

}  // namespace hexflux
