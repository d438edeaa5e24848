#include "hexflux/basis/shape.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"

namespace hexflux {
namespace {

int nearest_of(std::span<const Vec> points, const Vec& to) {
    const auto distance = [&](const Vec& point) { return dot(point - to, point - to); };
    return static_cast<int>(std::ranges::min_element(points, {}, distance) - points.begin());
}

/// The triples from 0 to `order` along the first `dims` axes that pass a test, x fastest.
template <class Test>
std::vector<std::array<int, 3>> triples(int dims, int order, Test passes) {
    std::vector<std::array<int, 3>> all;
    for (int k = 0; k <= (dims > 2 ? order : 0); ++k) {
        for (int j = 0; j <= (dims > 1 ? order : 0); ++j) {
            for (int i = 0; i <= order; ++i) {
                if (passes({i, j, k})) all.push_back({i, j, k});
            }
        }
    }
    return all;
}

double height_above(const Shape::Face& face, const Vec& at) {
    return dot(at - face.centre, face.normal) / norm(face.normal);
}

}  // namespace

const Shapes& Shape::all() {
    static const Shapes shapes{&hex(), &line(), &pri(), &pyr(), &quad(), &tet(), &tri()};
    return shapes;
}

Shapes Shape::with_dims(int dims) {
    Shapes shapes = all();
    std::erase_if(shapes, [&](const Shape* shape) { return shape->dims != dims; });
    return shapes;
}

const Shape& Shape::tensor(int dims) {
    return dims == 1 ? line() : dims == 2 ? quad() : hex();
}

const Shape* Shape::named(std::string_view name) {
    const auto found = std::ranges::find(all(), name, &Shape::name);
    return found == all().end() ? nullptr : *found;
}

void Shape::complete() {
    corners = lattice(1);
    if (dims == 1) edges = {{0, 1}};
    for (Face& face : faces) {
        face.centre = corners[face.corners[0]];
        for (int axis = 0; axis < dims - 1; ++axis) {
            face.axes[axis] = 0.5 * (corners[face.corners[axis + 1]] - corners[face.corners[0]]);
            face.centre += face.axes[axis];
        }
        const Vec normal = cross(face.axes[0], dims == 3 ? face.axes[1] : Vec(0, 0, 1));
        face.right_handed = dot(normal, face.centre - centroid()) > 0;
        face.normal = face.right_handed ? normal : Vec() - normal;
        for (const auto& [a, b] : face.shape->edges) {
            const std::array edge{std::min(face.corners[a], face.corners[b]),
                                  std::max(face.corners[a], face.corners[b])};
            if (std::ranges::find(edges, edge) == edges.end()) edges.push_back(edge);
        }
    }
}

Shapes Shape::face_shapes() const {
    return face_shapes_of({this});
}

Shapes face_shapes_of(const Shapes& shapes) {
    Shapes found = Shape::all();
    std::erase_if(found, [&](const Shape* face) {
        return std::ranges::none_of(shapes, [&](const Shape* shape) {
            return std::ranges::count(shape->faces, face, &Shape::Face::shape) > 0;
        });
    });
    return found;
}

Vec Shape::centroid() const {
    // Each collapsed axis has its mean at -power/(power + 2), and the collapse is multilinear.
    Vec mean;
    for (int axis = 0; axis < dims; ++axis)
        mean[axis] = -collapse_powers[axis] / (collapse_powers[axis] + 2.0);
    return collapsed(mean);
}

bool Shape::mirrors(int orientation) const {
    const auto side = [&](int corner) {
        return corners[orientations[orientation][corner]] - corners[orientations[orientation][0]];
    };
    return (dims == 1 ? side(1)[0] : cross(side(1), side(2))[2]) < 0;
}

Vec Shape::oriented(const Vec& point, int orientation) const {
    const std::vector<int>& to = orientations[orientation];
    Vec image = corners[to[0]];
    for (int axis = 0; axis < dims; ++axis)
        image += (point[axis] + 1) / 2 * (corners[to[axis + 1]] - corners[to[0]]);
    return image;
}

std::vector<int> Shape::oriented(std::span<const Vec> points, int orientation) const {
    std::vector<int> numbers;
    for (const Vec& point : points) {
        const Vec image = oriented(point, orientation);
        numbers.push_back(nearest_of(points, image));
        if (norm(points[numbers.back()] - image) > 1e-10)
            throw InternalError("the points on a {} are not symmetric", noun);
    }
    return numbers;
}

Vec Shape::Face::outward_normal(std::span<const Vec> at) const {
    const Vec area = corners.size() == 4   ? cross(at[3] - at[0], at[2] - at[1])
                     : corners.size() == 3 ? cross(at[1] - at[0], at[2] - at[0])
                                           : cross(at[1] - at[0], {0, 0, 1});
    return (right_handed ? 1 : -1) / norm(area) * area;
}

Vec Shape::position_of(const LatticePoint& steps, int order) const {
    Vec at;
    for (int axis = 0; axis < dims; ++axis) at[axis] = 1.0 * (2 * steps[axis] - order) / order;
    return at;
}

std::vector<LatticePoint> Shape::lattice_steps(int order) const {
    return triples(dims, order, [&](const LatticePoint& steps) { return holds(steps, order); });
}

std::vector<Vec> Shape::lattice(int order) const {
    std::vector<Vec> points;
    for (const LatticePoint& steps : lattice_steps(order))
        points.push_back(position_of(steps, order));
    return points;
}

std::vector<int> Shape::corner_nodes(int order) const {
    const std::vector<Vec> nodes = lattice(order);
    std::vector<int> found(corners.size());
    for (size_t i = 0; i < found.size(); ++i) found[i] = nearest_of(nodes, corners[i]);
    return found;
}

std::vector<int> Shape::face_nodes(int order, int face) const {
    const std::vector<Vec> nodes = lattice(order);
    std::vector<int> found;
    for (const Vec& at : faces[face].shape->lattice(order))
        found.push_back(nearest_of(nodes, faces[face].place(at)));
    return found;
}

std::vector<int> Shape::mirrored_nodes(int order) const {
    const std::vector<Vec> nodes = lattice(order);
    std::vector<int> found(nodes.size());
    for (size_t i = 0; i < found.size(); ++i) found[i] = nearest_of(nodes, mirrored(nodes[i]));
    return found;
}

std::vector<Shape::Degrees> Shape::modes(int order) const {
    return triples(dims, order, [&](const Degrees& mode) { return order_of(mode) <= order; });
}

double Shape::outside(const Vec& at) const {
    double most = dims == 1 ? std::abs(at[0]) - 1 : -HUGE_VAL;
    for (const Face& face : faces) most = std::max(most, height_above(face, at));
    return most;
}

Vec Shape::clamped(const Vec& at) const {
    if (is_tensor) {
        Vec inside;
        for (int axis = 0; axis < dims; ++axis) inside[axis] = std::clamp(at[axis], -1.0, 1.0);
        return inside;
    }
    if (outside(at) <= 0) return at;
    std::vector<Vec> candidates;
    for (const Face& face : faces) {
        const Vec foot = at - height_above(face, at) / norm(face.normal) * face.normal;
        if (outside(foot) <= 1e-14) candidates.push_back(foot);
    }
    for (const auto& [a, b] : edges) {
        const Vec along = corners[b] - corners[a];
        const double fraction = dot(at - corners[a], along) / dot(along, along);
        candidates.push_back(corners[a] + std::clamp(fraction, 0.0, 1.0) * along);
    }
    return candidates[nearest_of(candidates, at)];
}

}  // namespace hexflux
