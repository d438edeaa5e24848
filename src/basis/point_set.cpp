#include "hexflux/basis/point_set.hpp"

#include <algorithm>
#include <numbers>

#include "shapes/jacobi.hpp"

namespace hexflux {
namespace {

// The Gauss rule for the weight ((1 - x)/2)^alpha. Newton's method finds each root of the Jacobi
// polynomial, with the earlier roots divided out.
Quadrature gauss_jacobi(int count, int alpha) {
    constexpr int kRootSteps = 30;
    const auto polynomial = [&](int n, double x) { return jacobi(n, alpha, {x, {1, 0, 0}}); };
    Quadrature rule;
    for (int i = 0; i < count; ++i) {
        double x = -std::cos(std::numbers::pi * (i + 0.5) / count);
        if (i > 0) x = (x + rule.points.back()) / 2;
        for (int step = 0; step < kRootSteps; ++step) {
            double poles = 0;
            for (const double root : rule.points) poles += 1 / (x - root);
            const Shape::Mode p = polynomial(count, x);
            x -= p.value / (p.slope[0] - poles * p.value);
        }
        double squares = 0;
        for (int n = 0; n < count; ++n) squares += polynomial(n, x).value * polynomial(n, x).value;
        rule.points.push_back(x);
        rule.weights.push_back(1 / squares);
    }
    return rule;
}

std::vector<Vec> as_points(std::span<const double> coordinates, int dims) {
    std::vector<Vec> points(coordinates.size() / dims);
    for (size_t i = 0; i < points.size() * dims; ++i) points[i / dims][i % dims] = coordinates[i];
    return points;
}

}  // namespace

std::vector<double> PointSet::coordinates() const {
    std::vector<double> all;
    for (const Vec& point : points)
        all.insert(all.end(), point.begin(), point.begin() + shape->dims);
    return all;
}

bool PointSet::matches(const PointSet& other) const {
    return shape == other.shape &&
           std::ranges::equal(points, other.points,
                              [](const Vec& a, const Vec& b) { return norm(a - b) < 1e-6; });
}

PointSet PointSet::product(int dims, const Quadrature& line) {
    return {&Shape::tensor(dims), as_points(tensor_points(line.points, dims), dims),
            line.tensor_weights(dims), line};
}

PointSet PointSet::lattice(const Shape& shape, int order) {
    if (shape.is_tensor) return product(shape.dims, {equispaced(order + 1), {}});
    return {&shape, shape.lattice(order)};
}

PointSet PointSet::closed(const Shape& shape, int order) {
    if (!shape.is_tensor) return lattice(shape, order);
    return product(shape.dims, quadrature(PointFamily::gauss_lobatto, order + 1));
}

PointSet PointSet::from_coordinates(const Shape& shape, std::span<const double> coordinates) {
    PointSet given{&shape, as_points(coordinates, shape.dims)};
    if (!shape.is_tensor) return given;
    Points along(std::lround(std::pow(given.size(), 1.0 / shape.dims)));
    for (size_t i = 0; i < along.size(); ++i) along[i] = given.points[i][0];
    const PointSet rebuilt = product(shape.dims, {along, {}});
    return rebuilt.matches(given) ? rebuilt : given;
}

PointSet PointSet::collapsed_gauss(const Shape& shape, int degree) {
    const int count = degree / 2 + 1;
    if (shape.is_tensor) return product(shape.dims, quadrature(PointFamily::gauss_legendre, count));
    std::array<Quadrature, 3> axes;
    for (int axis = 0; axis < shape.dims; ++axis)
        axes[axis] = gauss_jacobi(count, shape.collapse_powers[axis]);
    PointSet rule{&shape};
    for (int point = 0; point < power(count, shape.dims); ++point) {
        Vec in_cube;
        double weight = 1;
        for (int axis = 0; axis < shape.dims; ++axis) {
            const int i = point / power(count, axis) % count;
            in_cube[axis] = axes[axis].points[i];
            weight *= axes[axis].weights[i];
        }
        rule.points.push_back(shape.collapsed(in_cube));
        rule.weights.push_back(weight);
    }
    return rule;
}

PointSet PointSet::volume_rule_with_edges(const NodeSet& set) {
    const Shape& shape = *set.shape;
    if (shape.is_tensor)
        return product(shape.dims, quadrature(PointFamily::gauss_lobatto, 2 * set.order + 2));
    PointSet rule = collapsed_gauss(shape, 3 * set.order);
    std::ranges::copy(shape.lattice(2 * set.order - 1), std::back_inserter(rule.points));
    rule.weights.resize(rule.points.size());
    return rule;
}

}  // namespace hexflux
