#include "bulges.hpp"

namespace hexflux {
namespace {

struct BlendedEdge {
    int from;
    int to;
    std::vector<int> apexes;  ///< The corners that make a triangle with the edge.
};

const std::vector<BlendedEdge>& blended_edges(const Shape& shape) {
    static const PerShape<std::vector<BlendedEdge>> all(Shape::all(), [](const Shape& each) {
        const auto are_joined = [&](int a, int b) {
            return std::ranges::any_of(each.edges, [&](const auto& edge) {
                return edge_key(edge[0], edge[1]) == edge_key(a, b);
            });
        };
        std::vector<BlendedEdge> edges;
        for (const auto& [from, to] : each.edges) {
            edges.push_back({from, to, {}});
            for (int corner = 0; corner < each.corner_count(); ++corner) {
                if (are_joined(from, corner) && are_joined(to, corner))
                    edges.back().apexes.push_back(corner);
            }
        }
        return edges;
    });
    return all[shape];
}

}  // namespace

std::vector<EdgeKey> Polytope::edges() const {
    std::vector<EdgeKey> keys;
    for (const BlendedEdge& edge : blended_edges(*shape))
        keys.push_back(edge_key(corners[edge.from], corners[edge.to]));
    return keys;
}

Vec Polytope::offset(std::span<const Vec> points, const Bulges& bulges,
                     std::span<const double> weights) const {
    Vec total;
    for (const BlendedEdge& edge : blended_edges(*shape)) {
        const bool forward = corners[edge.from] < corners[edge.to];
        const double first = weights[forward ? edge.from : edge.to];
        const double last = weights[forward ? edge.to : edge.from];
        if (first * last < 1e-12) continue;
        const auto bulge = bulges.find(edge_key(corners[edge.from], corners[edge.to]));
        if (bulge == bulges.end()) continue;
        // The edge is read where the point projects onto it, so the two long edges of a thin
        // triangle blend into one curve.
        const Vec& start = points[bulge->first[0]];
        const Vec chord = points[bulge->first[1]] - start;
        double section = first + last;
        double along = last;
        for (const int apex : edge.apexes) {
            section += weights[apex];
            along +=
                weights[apex] *
                std::clamp(dot(points[corners[apex]] - start, chord) / dot(chord, chord), 0.0, 1.0);
        }
        const double s = along / section;
        total += first * last / section * ((1 - s) * bulge->second.first + s * bulge->second.last);
    }
    return total;
}

Polytope straight_element(const NodalMesh& mesh, std::int64_t element) {
    const NodalMesh::Part& part = mesh.part_of(element);
    Polytope cell{part.shape, {}};
    for (const int node : part.corner_nodes) cell.corners.push_back(mesh.nodes_of(element)[node]);
    return cell;
}

Facet facet_of(const NodalMesh& mesh, std::int64_t face) {
    const auto [element, number] = mesh.side_of(face);
    const Polytope cell = straight_element(mesh, element);
    const Shape::Face& side = cell.shape->faces[number];
    Facet facet{{side.shape, {}}, {}};
    std::vector<Vec> at;
    at.reserve(side.corners.size());
    for (const int corner : side.corners)
        at.push_back(mesh.points[facet.corners.emplace_back(cell.corners[corner])]);
    facet.normal = side.outward_normal(at);
    return facet;
}

}  // namespace hexflux
