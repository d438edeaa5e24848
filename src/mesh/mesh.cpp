#include "hexflux/mesh/mesh.hpp"

#include <numeric>
#include <tuple>

namespace hexflux {

Vec FaceLink::beyond(const Shape& face, Vec point) const {
    for (int axis = 0; axis < 2 && size == Size::smaller; ++axis) {
        if (halves[axis] != 0) point[axis] = 2 * point[axis] - halves[axis];
    }
    point = face.oriented(point, orientation);
    for (int axis = 0; axis < 2 && size == Size::larger; ++axis) {
        if (halves[axis] != 0) point[axis] = (point[axis] + halves[axis]) / 2;
    }
    return point;
}

const FaceLink& Mesh::link_at(ElementFace side, const Vec& point) const {
    int piece = pieces_of(side.element, side.face) - 1;
    const auto holds = [&](const FaceLink& its) {
        return its.halves[0] * point[0] >= 0 && its.halves[1] * point[1] >= 0;
    };
    while (piece > 0 && !holds(link(side.element, side.face, piece))) --piece;
    return link(side.element, side.face, piece);
}

int Mesh::mortar_side(size_t element, const FaceLink& link, int highest) const {
    if (link.hangs()) return link.size == FaceLink::Size::larger ? 1 : -1;
    if (link.is_boundary()) return 0;
    return std::clamp(order_of(element, highest) - order_beyond(link, highest), -1, 1);
}

std::vector<int> Mesh::all_elements() const {
    std::vector<int> all(size());
    std::iota(all.begin(), all.end(), 0);
    return all;
}

Shapes Mesh::shapes() const {
    Shapes all(parts.size());
    std::ranges::transform(parts, all.begin(), &MeshPart::shape);
    return all;
}

void Mesh::find_parts() {
    size_t next_node = 0;
    size_t next_link = 0;
    for (MeshPart& part : parts) {
        part.first = local(part.first_index);
        part.count = local(part.first_index + part.total) - part.first;
        part.first_node = next_node;
        part.first_link = next_link;
        std::ranges::copy(part.shape->corner_nodes(part.order), part.corner_nodes.begin());
        next_node += static_cast<size_t>(part.count) * part.nodes();
        next_link += part.count * part.shape->faces.size() * links_per_face;
    }
}

std::vector<ElementFace> Mesh::faces_on(int boundary) const {
    std::vector<ElementFace> found;
    for (int element = 0; element < size(); ++element) {
        const std::span<const FaceLink> beyond = links_of(element);
        for (int face = 0; face < std::ssize(beyond); ++face) {
            if (beyond[face].is_boundary() && beyond[face].boundary == boundary)
                found.push_back({element, face});
        }
    }
    return found;
}

std::vector<std::int64_t> Mesh::neighbours() const {
    std::vector<std::int64_t> beyond;
    for (const FaceLink& link : links) {
        if (!link.is_boundary()) beyond.push_back(link.element);
    }
    return beyond;
}

bool Mesh::is_left(size_t element, int face) const {
    const auto precedence = [&](std::int64_t index, int side) {
        const Shape& shape = *part_with_index(index).shape;
        return std::tuple(shape.number, shape.faces[side].file_number, index);
    };
    const FaceLink& other = link(element, face);
    if (sides_face_walls && other.toward_wall != 0) return other.toward_wall > 0;
    return precedence(indices[element], face) < precedence(other.element, other.face);
}

std::array<Vec, 4> Mesh::face_corners(size_t element, int face) const {
    const MeshPart& part = part_of(element);
    const std::span<const Vec> own = nodes_of(element);
    std::array<Vec, 4> corners;
    std::ranges::transform(part.shape->faces[face].corners, corners.begin(),
                           [&](int corner) { return own[part.corner_nodes[corner]]; });
    return corners;
}

std::vector<double> Mesh::edge_lengths(size_t element) const {
    const MeshPart& part = part_of(element);
    const std::span<const Vec> own = nodes_of(element);
    std::vector<double> lengths;
    lengths.reserve(part.shape->edges.size());
    for (const auto& [a, b] : part.shape->edges)
        lengths.push_back(norm(own[part.corner_nodes[b]] - own[part.corner_nodes[a]]));
    return lengths;
}

ElementExtent Mesh::extent(size_t element, int face) const {
    const MeshPart& part = part_of(element);
    const Shape::Face& side = part.shape->faces[face];
    const std::array<Vec, 4> corners = face_corners(element, face);
    const Vec normal = side.outward_normal(std::span(corners).first(side.corners.size()));
    double height = 0;
    for (const int corner : part.corner_nodes)
        height = std::max(height, std::abs(dot(nodes_of(element)[corner] - corners[0], normal)));
    // An element that tapers away from the face is at worst a cone on it.
    const bool tapers = 2 * side.corners.size() != part.corner_nodes.size();
    const double depth = height / norm(normal) / (tapers ? dims() : 1);
    const auto [shortest, longest] = std::ranges::minmax(edge_lengths(element));
    return {longest, depth, std::min(depth, shortest)};
}

std::int64_t Mesh::total_of(const ElementKind& kind, int highest) const {
    const MeshPart& its = part(*kind.shape);
    std::int64_t count = its.of_order.empty() && kind.order == highest ? its.total : 0;
    for (int order = 0; order < std::ssize(its.of_order); ++order)
        count += std::min(order, highest) == kind.order ? its.of_order[order] : 0;
    return count;
}

std::vector<ElementKind> Mesh::kinds(int highest) const {
    std::vector<ElementKind> all;
    for (const MeshPart& part : parts) {
        for (int order = 0; order <= highest; ++order) {
            if (!has_orders() ? order == highest : total_of({part.shape, order}, highest) > 0)
                all.push_back({part.shape, order});
        }
    }
    return all;
}

std::int64_t Mesh::total_points(int highest) const {
    std::int64_t points = 0;
    for (const ElementKind& kind : kinds(highest))
        points += total_of(kind, highest) * kind.points();
    return points;
}

}  // namespace hexflux
