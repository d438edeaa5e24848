#pragma once

#include "triangulation.hpp"

namespace hexflux {

/// A triangulation whose vertices know their faces, so that it can be changed edge by edge.
struct EditableSurface {
    using Triangle = Triangulation::Triangle;
    using Edge = Triangulation::Edge;

    struct Vertex {
        Vec position;
        double size;
        std::vector<size_t> faces = {};
        /// By neighbour, the chain of sharp edges that leads there.
        std::map<std::int64_t, std::int64_t> creases = {};
        bool is_corner = false;
        Vec up = {};  ///< The given surface's unit normal, unless it is a corner or on a crease.
    };

    struct Face {
        Triangle corners;
        std::int64_t patch = 0;
        Vec up = {};  ///< The given surface's unit normal there.
        bool is_gone = false;
    };

    std::vector<Vertex> vertices;
    std::vector<Face> faces;  ///< Those that are taken out stay, marked as gone.

    const Vec& at(std::int64_t vertex) const { return vertices[vertex].position; }
    std::array<Vec, 3> corners_of(const Triangle& t) const {
        return {at(t[0]), at(t[1]), at(t[2])};
    }
    Vec normal_of(const Triangle& t) const {
        return cross(at(t[1]) - at(t[0]), at(t[2]) - at(t[0]));
    }

    static std::int64_t opposite(const Face& face, const Edge& edge) {
        return face.corners[0] + face.corners[1] + face.corners[2] - edge[0] - edge[1];
    }

    double length_in_sizes(const Edge& edge) const {
        return norm(at(edge[0]) - at(edge[1])) /
               std::sqrt(vertices[edge[0]].size * vertices[edge[1]].size);
    }

    std::vector<size_t> faces_on(const Edge& edge) const {
        std::vector<size_t> found;
        for (const size_t face : vertices[edge[0]].faces) {
            if (std::ranges::count(faces[face].corners, edge[1]) > 0) found.push_back(face);
        }
        return found;
    }

    std::vector<std::int64_t> neighbours_of(std::int64_t vertex) const {
        std::vector<std::int64_t> found;
        for (const size_t face : vertices[vertex].faces) {
            for (const std::int64_t other : faces[face].corners) {
                if (other != vertex && std::ranges::count(found, other) == 0)
                    found.push_back(other);
            }
        }
        return found;
    }

    std::vector<Edge> all_edges() const {
        std::vector<Edge> edges;
        for (std::int64_t vertex = 0; vertex < std::ssize(vertices); ++vertex) {
            for (const std::int64_t other : neighbours_of(vertex)) {
                if (other > vertex) edges.push_back({vertex, other});
            }
        }
        return edges;
    }

    Triangulation current() const {
        Triangulation surface;
        for (const Vertex& vertex : vertices) surface.points.push_back(vertex.position);
        for (const Face& face : faces) {
            if (face.is_gone) continue;
            surface.triangles.push_back(face.corners);
            surface.labels.push_back(static_cast<int>(face.patch));
        }
        return surface;
    }

    void add(const Face& face) {
        for (const std::int64_t corner : face.corners)
            vertices[corner].faces.push_back(faces.size());
        faces.push_back(face);
    }

    Face take(size_t face) {
        const Face taken = faces[face];
        for (const std::int64_t corner : taken.corners) std::erase(vertices[corner].faces, face);
        faces[face].is_gone = true;
        return taken;
    }

    static Face with(Face face, std::int64_t from, std::int64_t to) {
        std::ranges::replace(face.corners, from, to);
        return face;
    }

    void set_crease(const Edge& edge, std::int64_t crease) {
        vertices[edge[0]].creases[edge[1]] = vertices[edge[1]].creases[edge[0]] = crease;
    }

    /// The two faces that would replace those on an edge, if it can be flipped.
    std::optional<std::array<Face, 2>> flipped(const Edge& edge) const {
        const std::vector<size_t> sides = faces_on(edge);
        if (sides.size() != 2 || vertices[edge[0]].creases.contains(edge[1])) return {};
        const Edge across{opposite(faces[sides[0]], edge), opposite(faces[sides[1]], edge)};
        if (across[0] == across[1] || !faces_on(across).empty()) return {};
        return std::array{with(faces[sides[0]], edge[0], across[1]),
                          with(faces[sides[1]], edge[1], across[0])};
    }

    void flip(const Edge& edge, const std::array<Face, 2>& pair) {
        for (const size_t face : faces_on(edge)) take(face);
        for (const Face& face : pair) add(face);
    }
};

}  // namespace hexflux
