#include "remesh.hpp"

#include <numbers>
#include <queue>

#include "given_surface.hpp"
#include "hexflux/mesh/element_map.hpp"

// Edges are split, collapsed and flipped, and points smoothed, after Botsch and Kobbelt (2004).
namespace hexflux {
namespace {

constexpr int kRemeshingRounds = 12;
constexpr double kSplitAbove = 1.4;  // These two are in wanted sizes.
constexpr double kCollapseBelow = 0.72;
constexpr double kLeastFacingCosine = 0.7;  // Between a triangle's normal and the surface's.

EditableSurface editable(const Triangulation& surface, const SizeField& sizes) {
    EditableSurface mesh;
    for (const Vec& point : surface.points) mesh.vertices.push_back({point, sizes.at(point)});
    for (size_t t = 0; t < surface.triangles.size(); ++t)
        mesh.add({surface.triangles[t], surface.labels[t]});
    return mesh;
}

class Remesher {
public:
    Remesher(const Triangulation& surface, const SizeField& sizes)
        : sizes_(sizes), mesh_(editable(surface, sizes)), given_(mesh_) {}

    RemeshedSurface run(int order) {
        for (int round = 0; round < kRemeshingRounds; ++round) {
            if (round + 2 < kRemeshingRounds) {
                split_long_edges();
                collapse_short_edges();
            }
            flip_edges();
            for (std::int64_t vertex = 0; vertex < std::ssize(mesh_.vertices); ++vertex)
                smooth(vertex);
            for (Face& face : mesh_.faces) {
                if (!face.is_gone)
                    face.up = given_.normal_at(
                        given_.on_patch(centre(mesh_.corners_of(face.corners)), face));
            }
        }
        flip_edges();
        RemeshedSurface result{mesh_.current(), {}};
        for (const Face& face : mesh_.faces) {
            if (!face.is_gone) result.nodes.push_back(nodes_of(face, order));
        }
        return result;
    }

private:
    using Triangle = Triangulation::Triangle;
    using Edge = Triangulation::Edge;
    using Vertex = EditableSurface::Vertex;
    using Face = EditableSurface::Face;

    // How nearly a triangle's normal is the surface's. The normals at its corners keep it from
    // spanning a bend that is too tight for the wanted size.
    double facing(const Face& face) const {
        if (!(norm(mesh_.normal_of(face.corners)) > 0)) return -1;
        const Vec normal = unit_along(mesh_.normal_of(face.corners));
        double least = dot(normal, face.up);
        for (const std::int64_t corner : face.corners) {
            const Vertex& vertex = mesh_.vertices[corner];
            if (!vertex.is_corner && vertex.creases.empty())
                least = std::min(least, dot(normal, vertex.up));
        }
        return least;
    }

    Vec along_edge(const Edge& edge, double part) const {
        const Vec point = mesh_.at(edge[0]) + part * (mesh_.at(edge[1]) - mesh_.at(edge[0]));
        const auto& creases = mesh_.vertices[edge[0]].creases;
        return creases.contains(edge[1])
                   ? given_.on_crease(point, creases.at(edge[1]))
                   : given_.on_patch(point, mesh_.faces[mesh_.faces_on(edge)[0]]).position;
    }

    // The longest go first, which keeps slivers from multiplying.
    void split_long_edges() {
        std::priority_queue<std::pair<double, Edge>> pending;
        const auto consider = [&](const Edge& edge) {
            const double length = norm(mesh_.at(edge[0]) - mesh_.at(edge[1]));
            // The size may be far smaller between the ends than at them.
            if (mesh_.length_in_sizes(edge) > kSplitAbove ||
                length >
                    1.2 * kSplitAbove * sizes_.at(0.5 * (mesh_.at(edge[0]) + mesh_.at(edge[1]))))
                pending.emplace(length, edge);
        };
        for (const Edge& edge : mesh_.all_edges()) consider(edge);
        while (!pending.empty()) {
            const Edge edge = pending.top().second;
            pending.pop();
            const Vec position = mesh_.at(edge[0]) + 0.5 * (mesh_.at(edge[1]) - mesh_.at(edge[0]));
            const std::int64_t middle = std::ssize(mesh_.vertices);
            mesh_.vertices.push_back({.position = position,
                                      .size = sizes_.at(position),
                                      .up = mesh_.faces[mesh_.faces_on(edge)[0]].up});
            for (const size_t number : mesh_.faces_on(edge)) {
                const Face face = mesh_.take(number);
                for (const std::int64_t end : edge)
                    mesh_.add(EditableSurface::with(face, end, middle));
            }
            for (int end = 0; end < 2; ++end) {
                if (auto crease = mesh_.vertices[edge[end]].creases.extract(edge[1 - end]))
                    mesh_.set_crease({edge[end], middle}, crease.mapped());
            }
            for (const std::int64_t other : mesh_.neighbours_of(middle)) consider({other, middle});
        }
    }

    bool can_collapse(std::int64_t from, std::int64_t to) const {
        const Vertex& vertex = mesh_.vertices[from];
        if (vertex.is_corner || (!vertex.creases.empty() && !vertex.creases.contains(to)))
            return false;
        size_t shared = 0;
        for (const std::int64_t other : mesh_.neighbours_of(from)) {
            if (other == to) continue;
            if (!mesh_.faces_on({other, to}).empty()) {
                ++shared;
                if (vertex.creases.contains(other) && mesh_.vertices[to].creases.contains(other))
                    return false;
            } else if (mesh_.length_in_sizes({other, to}) > kSplitAbove) {
                return false;
            }
        }
        if (shared == 0 || shared != mesh_.faces_on({from, to}).size()) return false;
        // A tiny edge does more harm than a poor fit, since the layers above it must be as thin.
        const double needed = mesh_.length_in_sizes({from, to}) < 0.3 ? 0.2 : kLeastFacingCosine;
        return std::ranges::all_of(vertex.faces, [&](size_t number) {
            const Face& face = mesh_.faces[number];
            return std::ranges::count(face.corners, to) > 0 ||
                   facing(EditableSurface::with(face, from, to)) >= std::min(needed, facing(face));
        });
    }

    void collapse(std::int64_t from, std::int64_t to) {
        for (const size_t number : std::vector(mesh_.vertices[from].faces)) {
            const Face face = mesh_.take(number);
            if (std::ranges::count(face.corners, to) == 0)
                mesh_.add(EditableSurface::with(face, from, to));
        }
        for (const auto& [other, crease] : std::exchange(mesh_.vertices[from].creases, {})) {
            mesh_.vertices[other].creases.erase(from);
            if (other != to) mesh_.set_crease({other, to}, crease);
        }
    }

    void collapse_short_edges() {
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            std::vector<std::pair<double, Edge>> edges;
            for (const Edge& edge : mesh_.all_edges()) {
                if (mesh_.length_in_sizes(edge) < kCollapseBelow)
                    edges.emplace_back(mesh_.length_in_sizes(edge), edge);
            }
            std::ranges::sort(edges);
            for (const auto& [length, edge] : edges) {
                for (int end = 0; end < 2 && !mesh_.faces_on(edge).empty(); ++end) {
                    if (!can_collapse(edge[end], edge[1 - end])) continue;
                    collapse(edge[end], edge[1 - end]);
                    has_changed = true;
                }
            }
            if (has_changed) flip_edges();
        }
    }

    // By Delaunay's rule, and wherever a flip unfolds a triangle.
    void flip_edges() {
        for (const Edge& edge : mesh_.all_edges()) {
            const auto faces = mesh_.flipped(edge);
            if (!faces) continue;
            double angles = 0;
            double before = 1;
            for (const size_t side : mesh_.faces_on(edge)) {
                const Vec& apex = mesh_.at(EditableSurface::opposite(mesh_.faces[side], edge));
                angles += angle_between(mesh_.at(edge[0]) - apex, mesh_.at(edge[1]) - apex);
                before = std::min(before, facing(mesh_.faces[side]));
            }
            const double after = std::min(facing((*faces)[0]), facing((*faces)[1]));
            if (before < kLeastFacingCosine
                    ? after > before
                    : angles > 1.001 * std::numbers::pi && after >= kLeastFacingCosine)
                mesh_.flip(edge, *faces);
        }
    }

    Vec smoothed(std::int64_t number) const {
        const Vertex& vertex = mesh_.vertices[number];
        Vec move;
        double weights = 0;
        const auto pull = [&](const Vec& toward, double weight) {
            move += weight * (toward - vertex.position);
            weights += weight;
        };
        for (const auto& entry : vertex.creases)
            pull(mesh_.at(entry.first), 1 / (vertex.size + mesh_.vertices[entry.first].size));
        if (!vertex.creases.empty()) return vertex.position + 1 / weights * move;
        for (const size_t face : vertex.faces) {
            const Triangle& t = mesh_.faces[face].corners;
            const double size =
                mesh_.vertices[t[0]].size + mesh_.vertices[t[1]].size + mesh_.vertices[t[2]].size;
            pull(centre(mesh_.corners_of(t)),
                 (norm(mesh_.normal_of(t)) / (size * size) + 1e-9) / size);
        }
        return vertex.position + 1 / weights * move;
    }

    void smooth(std::int64_t number) {
        Vertex& vertex = mesh_.vertices[number];
        if (vertex.faces.empty() || vertex.is_corner) return;
        const auto least_facing = [&] {
            double least = 1;
            for (const size_t face : vertex.faces)
                least = std::min(least, facing(mesh_.faces[face]));
            return least;
        };
        const double needed = std::min(kLeastFacingCosine, least_facing());
        for (const Vec& place : {smoothed(number), vertex.position}) {
            if (vertex.creases.empty()) {
                const NearestFacet::Hit hit = given_.on_patch(place, mesh_.faces[vertex.faces[0]]);
                vertex.position = hit.position;
                vertex.up = given_.normal_at(hit);
            } else {
                vertex.position = given_.on_crease(place, vertex.creases.begin()->second);
            }
            if (least_facing() >= needed) break;
        }
        vertex.size = sizes_.at(vertex.position);
    }

    std::vector<Vec> nodes_of(const Face& face, int order) const {
        const auto [a, b, c] = face.corners;
        std::vector<Vec> nodes;
        for (const auto& [i, j, unused] : Shape::tri().lattice_steps(order)) {
            const double u = 1.0 * i / order;
            const double v = 1.0 * j / order;
            nodes.push_back(j == 0   ? along_edge({a, b}, u)
                            : i == 0 ? along_edge({a, c}, v)
                            : i + j == order
                                ? along_edge({b, c}, v)
                                : given_
                                      .on_patch(mesh_.at(a) + u * (mesh_.at(b) - mesh_.at(a)) +
                                                    v * (mesh_.at(c) - mesh_.at(a)),
                                                face)
                                      .position);
        }
        const std::vector<int> corner_nodes = Shape::tri().corner_nodes(order);
        for (int i = 0; i < 3; ++i) nodes[corner_nodes[i]] = mesh_.at(face.corners[i]);
        return nodes;
    }

    const SizeField& sizes_;
    EditableSurface mesh_;
    GivenSurface given_;
};

}  // namespace

RemeshedSurface remeshed(const Triangulation& surface, const SizeField& sizes, int order) {
    return Remesher(surface, sizes).run(order);
}

}  // namespace hexflux
