#include "hexflux/geometry/wall_layer.hpp"

#include <algorithm>

#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

Vec outward_of(const Shape::Face& face) {
    return 1 / norm(face.normal) * face.normal;
}

double distance_from(const Shape::Face& face, const Vec& point) {
    return dot(face.centre - point, outward_of(face));
}

}  // namespace

double depth_of(const Shape& shape, int face) {
    double depth = 0;
    for (const Vec& corner : shape.corners)
        depth = std::max(depth, distance_from(shape.faces[face], corner));
    return depth;
}

double first_gap(const PointSet& points, int face) {
    constexpr double kOnFace = 1e-9;
    double gap = HUGE_VAL;
    for (const Vec& point : points.points) {
        const double distance = distance_from(points.shape->faces[face], point);
        if (distance > kOnFace) gap = std::min(gap, distance);
    }
    return gap;
}

WallLayer::WallLayer(const Mesh& mesh, const NodalBasis& basis, const ReferencePoint& place) {
    const Shape& shape = basis.shape();
    const Shape::Face& face = shape.faces[place.face];
    const std::span<const Vec> nodes = mesh.nodes_of(place.element);
    MappedPoint mapped = map_at(basis, nodes, place.at);
    position = mapped.position;
    // The tangents at a pyramid's apex depend on the direction, which must be along this face.
    constexpr double kAlongFace = 1e-7;
    if (shape.is_rational && norm(place.at - shape.corners.back()) < kAlongFace)
        mapped = map_at(basis, nodes,
                        place.at + kAlongFace * (face.place(face.shape->centroid()) - place.at));

    const Metric metric = affine_metric(mapped.tangents);
    const Vec outward = outward_of(face);
    const double depth = depth_of(shape, place.face);
    Vec area;
    for (int axis = 0; axis < shape.dims; ++axis) area += outward[axis] * metric.areas[axis];
    normal = 1 / norm(area) * area;
    thickness = depth * metric.jacobian / norm(area);

    // Beneath a sloping side, the way straight up leaves the element, so take its farthest corner.
    top = {place.element, place.at - depth * outward};
    if (shape.outside(top.at) > kAlongFace)
        top.at = std::ranges::max(shape.corners, {},
                                  [&](const Vec& corner) { return distance_from(face, corner); });
}

}  // namespace hexflux
