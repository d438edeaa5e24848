#include "remesh.hpp"

#include <numbers>
#include <queue>

#include "hexflux/mesh/element_map.hpp"
#include "nearest_facet.hpp"

// Edges are split, collapsed and flipped, and points smoothed, after Botsch and Kobbelt (2004).
namespace hexflux {
namespace {

constexpr int kRemeshingRounds = 12;
constexpr double kSplitAbove = 1.4;  // These two are in wanted sizes.
constexpr double kCollapseBelow = 0.72;
constexpr double kLeastFacingCosine = 0.7;  // Between a triangle's normal and the surface's.
constexpr double kTurnAtCorner = 0.6;       // Of a sharp edge, in radians.

class Remesher {
public:
    Remesher(const Triangulation& surface, const SizeField& sizes) : sizes_(sizes) {
        for (const Vec& point : surface.points) vertices_.push_back({point, sizes.at(point)});
        for (size_t t = 0; t < surface.triangles.size(); ++t)
            add({surface.triangles[t], surface.labels[t]});
        remove_flat_facets(1e-6 * surface.bounds().size());
        Triangulation given = current();
        const auto sharing = given.edges();
        find_patches(given, sharing);
        find_creases(given, sharing);
        find_tips();
        facets_.emplace(std::move(given));
        for (Vertex& vertex : vertices_) {
            if (!vertex.faces.empty()) vertex.up = faces_[vertex.faces[0]].up;
        }
    }

    RemeshedSurface run(int order) {
        for (int round = 0; round < kRemeshingRounds; ++round) {
            if (round + 2 < kRemeshingRounds) {
                split_long_edges();
                collapse_short_edges();
            }
            flip_edges();
            for (std::int64_t vertex = 0; vertex < std::ssize(vertices_); ++vertex) smooth(vertex);
            for (Face& face : faces_) {
                if (!face.is_gone)
                    face.up = ups_[on_patch(centre(corners_of(face.corners)), face).triangle];
            }
        }
        flip_edges();
        RemeshedSurface result{current(), {}};
        for (const Face& face : faces_) {
            if (!face.is_gone) result.nodes.push_back(nodes_of(face, order));
        }
        return result;
    }

private:
    using Triangle = Triangulation::Triangle;
    using Edge = Triangulation::Edge;

    struct Vertex {
        Vec position;
        double size;
        std::vector<size_t> faces = {};
        std::map<std::int64_t, std::int64_t> creases =
            {};  ///< The crease that leads to a neighbour.
        bool is_corner = false;
        Vec up = {};  ///< The given surface's unit normal, unless it is a corner or on a crease.
    };

    struct Face {
        Triangle corners;
        std::int64_t patch = 0;
        Vec up = {};  ///< The given surface's unit normal there.
        bool is_gone = false;
    };

    const Vec& at(std::int64_t vertex) const { return vertices_[vertex].position; }
    std::array<Vec, 3> corners_of(const Triangle& t) const {
        return {at(t[0]), at(t[1]), at(t[2])};
    }
    Vec normal_of(const Triangle& t) const {
        return cross(at(t[1]) - at(t[0]), at(t[2]) - at(t[0]));
    }

    static Triangle replaced(Triangle corners, std::int64_t from, std::int64_t to) {
        std::ranges::replace(corners, from, to);
        return corners;
    }
    static std::int64_t opposite(const Face& face, const Edge& edge) {
        return face.corners[0] + face.corners[1] + face.corners[2] - edge[0] - edge[1];
    }

    // How nearly a triangle's normal is the surface's. The normals at its corners keep it from
    // spanning a bend that is too tight for the wanted size.
    double facing(const Face& face) const {
        if (!(norm(normal_of(face.corners)) > 0)) return -1;
        const Vec normal = unit_along(normal_of(face.corners));
        double least = dot(normal, face.up);
        for (const std::int64_t corner : face.corners) {
            const Vertex& vertex = vertices_[corner];
            if (!vertex.is_corner && vertex.creases.empty())
                least = std::min(least, dot(normal, vertex.up));
        }
        return least;
    }

    double length_in_sizes(const Edge& edge) const {
        return norm(at(edge[0]) - at(edge[1])) /
               std::sqrt(vertices_[edge[0]].size * vertices_[edge[1]].size);
    }

    std::vector<size_t> faces_on(const Edge& edge) const {
        std::vector<size_t> found;
        for (const size_t face : vertices_[edge[0]].faces) {
            if (std::ranges::count(faces_[face].corners, edge[1]) > 0) found.push_back(face);
        }
        return found;
    }

    std::vector<std::int64_t> neighbours_of(std::int64_t vertex) const {
        std::vector<std::int64_t> found;
        for (const size_t face : vertices_[vertex].faces) {
            for (const std::int64_t other : faces_[face].corners) {
                if (other != vertex && std::ranges::count(found, other) == 0)
                    found.push_back(other);
            }
        }
        return found;
    }

    std::vector<Edge> all_edges() const {
        std::vector<Edge> edges;
        for (std::int64_t vertex = 0; vertex < std::ssize(vertices_); ++vertex) {
            for (const std::int64_t other : neighbours_of(vertex)) {
                if (other > vertex) edges.push_back({vertex, other});
            }
        }
        return edges;
    }

    Triangulation current() const {
        Triangulation surface;
        for (const Vertex& vertex : vertices_) surface.points.push_back(vertex.position);
        for (const Face& face : faces_) {
            if (face.is_gone) continue;
            surface.triangles.push_back(face.corners);
            surface.labels.push_back(static_cast<int>(face.patch));
        }
        return surface;
    }

    void add(const Face& face) {
        for (const std::int64_t corner : face.corners)
            vertices_[corner].faces.push_back(faces_.size());
        faces_.push_back(face);
    }

    Face take(size_t face) {
        const Face taken = faces_[face];
        for (const std::int64_t corner : taken.corners) std::erase(vertices_[corner].faces, face);
        faces_[face].is_gone = true;
        return taken;
    }

    Face with(Face face, std::int64_t from, std::int64_t to) const {
        face.corners = replaced(face.corners, from, to);
        return face;
    }

    void set_crease(const Edge& edge, std::int64_t crease) {
        vertices_[edge[0]].creases[edge[1]] = vertices_[edge[1]].creases[edge[0]] = crease;
    }

    // The two faces that would replace those on an edge, if it can be flipped.
    std::optional<std::array<Face, 2>> flipped(const Edge& edge) const {
        const std::vector<size_t> sides = faces_on(edge);
        if (sides.size() != 2 || vertices_[edge[0]].creases.contains(edge[1])) return {};
        const Edge across{opposite(faces_[sides[0]], edge), opposite(faces_[sides[1]], edge)};
        if (across[0] == across[1] || !faces_on(across).empty()) return {};
        return std::array{with(faces_[sides[0]], edge[0], across[1]),
                          with(faces_[sides[1]], edge[1], across[0])};
    }

    void flip(const Edge& edge, const std::array<Face, 2>& faces) {
        for (const size_t face : faces_on(edge)) take(face);
        for (const Face& face : faces) add(face);
    }

    // A facet whose corners are in line has no true normal, and would hide a sharp edge or invent
    // one.
    void remove_flat_facets(double tolerance) {
        for (size_t face = 0, count = faces_.size(); face < std::min(faces_.size(), 2 * count);
             ++face) {
            const Triangle t = faces_[face].corners;
            const auto length = [&](int i) { return norm(at(t[i]) - at(t[(i + 1) % 3])); };
            const int longest = std::ranges::max({0, 1, 2}, {}, length);
            if (faces_[face].is_gone || norm(normal_of(t)) > tolerance * length(longest)) continue;
            const auto lies_with = [&](int i) {
                return std::ranges::any_of(faces_on({t[i], t[(i + 1) % 3]}), [&](size_t other) {
                    const Vec normal = normal_of(faces_[other].corners);
                    return other != face &&
                           dot(normal, normal_of(t)) > 0.99 * norm(normal) * norm(normal_of(t));
                });
            };
            if (lies_with(0) || lies_with(1) || lies_with(2)) continue;
            const Edge edge{t[longest], t[(longest + 1) % 3]};
            if (const auto faces = flipped(edge)) flip(edge, *faces);
        }
    }

    using Sharing = std::map<Edge, std::vector<size_t>>;

    // A patch is the facets between sharp edges.
    void find_patches(const Triangulation& given, const Sharing& sharing) {
        SamePoints same(given.triangles.size());
        for (const auto& [edge, sides] : sharing) {
            if (!given.meet_sharply(sides[0], sides.back())) same.join(sides[0], sides.back());
        }
        for (Face& face : faces_) {
            if (face.is_gone) continue;
            if (norm(normal_of(face.corners)) > 0) face.up = unit_along(normal_of(face.corners));
            patches_.push_back(face.patch = same.root(std::ssize(patches_)));
            ups_.push_back(face.up);
        }
    }

    // The tip of a cone is a corner, though it may be on no sharp edge.
    void find_tips() {
        for (std::int64_t number = 0; number < std::ssize(vertices_); ++number) {
            double angles = 0;
            for (const size_t face : vertices_[number].faces) {
                Triangle t = faces_[face].corners;
                std::ranges::rotate(t, std::ranges::find(t, number));
                angles += angle_between(at(t[1]) - at(t[0]), at(t[2]) - at(t[0]));
            }
            if (vertices_[number].creases.empty() && angles < 1.5 * std::numbers::pi)
                vertices_[number].is_corner = true;
        }
    }

    // Where an edge fades, the facets make it sharp by fits and starts. Each piece that ends freely
    // and is shorter than an element would pin two corners.
    void drop_short_crease(std::int64_t start) {
        if (vertices_[start].creases.size() != 1) return;
        std::vector chain{start, vertices_[start].creases.begin()->first};
        double length = length_in_sizes({chain[0], chain[1]});
        while (length < 1 && vertices_[chain.back()].creases.size() == 2) {
            const auto& both = vertices_[chain.back()].creases;
            chain.push_back(both.begin()->first + both.rbegin()->first - chain.end()[-2]);
            length += length_in_sizes({chain.end()[-2], chain.back()});
        }
        for (size_t i = 1; i < chain.size() && length < 1; ++i) {
            vertices_[chain[i - 1]].creases.erase(chain[i]);
            vertices_[chain[i]].creases.erase(chain[i - 1]);
        }
    }

    // A crease is a chain of sharp edges from one corner to the next.
    void find_creases(const Triangulation& given, const Sharing& sharing) {
        Triangulation segments{given.points};
        for (const auto& [edge, sides] : sharing) {
            if (sides.size() != 2 || given.meet_sharply(sides[0], sides[1])) set_crease(edge, 0);
        }
        for (std::int64_t vertex = 0; vertex < std::ssize(vertices_); ++vertex)
            drop_short_crease(vertex);
        for (const auto& [edge, sides] : sharing) {
            if (!vertices_[edge[0]].creases.contains(edge[1])) continue;
            set_crease(edge, std::ssize(segments.triangles));
            segments.triangles.push_back({edge[0], edge[1], edge[1]});
        }
        SamePoints same(segments.triangles.size());
        for (Vertex& vertex : vertices_) {
            if (vertex.creases.empty()) continue;
            const auto [before, first] = *vertex.creases.begin();
            const auto [after, second] = *vertex.creases.rbegin();
            vertex.is_corner = vertex.creases.size() != 2 ||
                               angle_between(vertex.position - at(before),
                                             at(after) - vertex.position) > kTurnAtCorner;
            if (!vertex.is_corner) same.join(first, second);
        }
        for (size_t i = 0; i < segments.triangles.size(); ++i) {
            creases_.push_back(same.root(i));
            set_crease({segments.triangles[i][0], segments.triangles[i][1]}, creases_.back());
        }
        segments_.emplace(std::move(segments));
    }

    // The normal tells the two sides of a thin wing apart.
    NearestFacet::Hit on_patch(const Vec& point, const Face& face) const {
        return facets_
            ->find(
                point,
                [&](size_t t) { return patches_[t] == face.patch && dot(ups_[t], face.up) >= 0; })
            .value();
    }

    Vec on_crease(const Vec& point, std::int64_t crease) const {
        return segments_->find(point, [&](size_t segment) { return creases_[segment] == crease; })
            .value()
            .position;
    }

    Vec along_edge(const Edge& edge, double part) const {
        const Vec point = at(edge[0]) + part * (at(edge[1]) - at(edge[0]));
        const auto& creases = vertices_[edge[0]].creases;
        return creases.contains(edge[1]) ? on_crease(point, creases.at(edge[1]))
                                         : on_patch(point, faces_[faces_on(edge)[0]]).position;
    }

    // The longest go first, which keeps slivers from multiplying.
    void split_long_edges() {
        std::priority_queue<std::pair<double, Edge>> pending;
        const auto consider = [&](const Edge& edge) {
            const double length = norm(at(edge[0]) - at(edge[1]));
            // The size may be far smaller between the ends than at them.
            if (length_in_sizes(edge) > kSplitAbove ||
                length > 1.2 * kSplitAbove * sizes_.at(0.5 * (at(edge[0]) + at(edge[1]))))
                pending.emplace(length, edge);
        };
        for (const Edge& edge : all_edges()) consider(edge);
        while (!pending.empty()) {
            const Edge edge = pending.top().second;
            pending.pop();
            const Vec position = at(edge[0]) + 0.5 * (at(edge[1]) - at(edge[0]));
            const std::int64_t middle = std::ssize(vertices_);
            vertices_.push_back({.position = position,
                                 .size = sizes_.at(position),
                                 .up = faces_[faces_on(edge)[0]].up});
            for (const size_t number : faces_on(edge)) {
                const Face face = take(number);
                for (const std::int64_t end : edge) add(with(face, end, middle));
            }
            for (int end = 0; end < 2; ++end) {
                if (auto crease = vertices_[edge[end]].creases.extract(edge[1 - end]))
                    set_crease({edge[end], middle}, crease.mapped());
            }
            for (const std::int64_t other : neighbours_of(middle)) consider({other, middle});
        }
    }

    bool can_collapse(std::int64_t from, std::int64_t to) const {
        const Vertex& vertex = vertices_[from];
        if (vertex.is_corner || (!vertex.creases.empty() && !vertex.creases.contains(to)))
            return false;
        size_t shared = 0;
        for (const std::int64_t other : neighbours_of(from)) {
            if (other == to) continue;
            if (!faces_on({other, to}).empty()) {
                ++shared;
                if (vertex.creases.contains(other) && vertices_[to].creases.contains(other))
                    return false;
            } else if (length_in_sizes({other, to}) > kSplitAbove) {
                return false;
            }
        }
        if (shared == 0 || shared != faces_on({from, to}).size()) return false;
        // A tiny edge does more harm than a poor fit, since the layers above it must be as thin.
        const double needed = length_in_sizes({from, to}) < 0.3 ? 0.2 : kLeastFacingCosine;
        return std::ranges::all_of(vertex.faces, [&](size_t number) {
            const Face& face = faces_[number];
            return std::ranges::count(face.corners, to) > 0 ||
                   facing(with(face, from, to)) >= std::min(needed, facing(face));
        });
    }

    void collapse(std::int64_t from, std::int64_t to) {
        for (const size_t number : std::vector(vertices_[from].faces)) {
            const Face face = take(number);
            if (std::ranges::count(face.corners, to) == 0) add(with(face, from, to));
        }
        for (const auto& [other, crease] : std::exchange(vertices_[from].creases, {})) {
            vertices_[other].creases.erase(from);
            if (other != to) set_crease({other, to}, crease);
        }
    }

    void collapse_short_edges() {
        for (bool has_changed = true; std::exchange(has_changed, false);) {
            std::vector<std::pair<double, Edge>> edges;
            for (const Edge& edge : all_edges()) {
                if (length_in_sizes(edge) < kCollapseBelow)
                    edges.emplace_back(length_in_sizes(edge), edge);
            }
            std::ranges::sort(edges);
            for (const auto& [length, edge] : edges) {
                for (int end = 0; end < 2 && !faces_on(edge).empty(); ++end) {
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
        for (const Edge& edge : all_edges()) {
            const auto faces = flipped(edge);
            if (!faces) continue;
            double angles = 0;
            double before = 1;
            for (const size_t side : faces_on(edge)) {
                const Vec& apex = at(opposite(faces_[side], edge));
                angles += angle_between(at(edge[0]) - apex, at(edge[1]) - apex);
                before = std::min(before, facing(faces_[side]));
            }
            const double after = std::min(facing((*faces)[0]), facing((*faces)[1]));
            if (before < kLeastFacingCosine
                    ? after > before
                    : angles > 1.001 * std::numbers::pi && after >= kLeastFacingCosine)
                flip(edge, *faces);
        }
    }

    Vec smoothed(std::int64_t number) const {
        const Vertex& vertex = vertices_[number];
        Vec move;
        double weights = 0;
        const auto pull = [&](const Vec& toward, double weight) {
            move += weight * (toward - vertex.position);
            weights += weight;
        };
        for (const auto& entry : vertex.creases)
            pull(at(entry.first), 1 / (vertex.size + vertices_[entry.first].size));
        if (!vertex.creases.empty()) return vertex.position + 1 / weights * move;
        for (const size_t face : vertex.faces) {
            const Triangle& t = faces_[face].corners;
            const double size = vertices_[t[0]].size + vertices_[t[1]].size + vertices_[t[2]].size;
            pull(centre(corners_of(t)), (norm(normal_of(t)) / (size * size) + 1e-9) / size);
        }
        return vertex.position + 1 / weights * move;
    }

    void smooth(std::int64_t number) {
        Vertex& vertex = vertices_[number];
        if (vertex.faces.empty() || vertex.is_corner) return;
        const auto least_facing = [&] {
            double least = 1;
            for (const size_t face : vertex.faces) least = std::min(least, facing(faces_[face]));
            return least;
        };
        const double needed = std::min(kLeastFacingCosine, least_facing());
        for (const Vec& place : {smoothed(number), vertex.position}) {
            if (vertex.creases.empty()) {
                const NearestFacet::Hit hit = on_patch(place, faces_[vertex.faces[0]]);
                vertex.position = hit.position;
                vertex.up = ups_[hit.triangle];
            } else {
                vertex.position = on_crease(place, vertex.creases.begin()->second);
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
            nodes.push_back(
                j == 0   ? along_edge({a, b}, u)
                : i == 0 ? along_edge({a, c}, v)
                : i + j == order
                    ? along_edge({b, c}, v)
                    : on_patch(at(a) + u * (at(b) - at(a)) + v * (at(c) - at(a)), face).position);
        }
        const std::vector<int> corner_nodes = Shape::tri().corner_nodes(order);
        for (int i = 0; i < 3; ++i) nodes[corner_nodes[i]] = at(face.corners[i]);
        return nodes;
    }

    const SizeField& sizes_;
    std::vector<Vertex> vertices_;
    std::vector<Face> faces_;

    // The given surface: its facets with their patches and normals, and its creases' segments.
    std::optional<NearestFacet> facets_;
    std::vector<std::int64_t> patches_;
    std::vector<Vec> ups_;
    std::optional<NearestFacet> segments_;
    std::vector<std::int64_t> creases_;
};

}  // namespace

RemeshedSurface remeshed(const Triangulation& surface, const SizeField& sizes, int order) {
    return Remesher(surface, sizes).run(order);
}

}  // namespace hexflux
