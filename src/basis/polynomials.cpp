#include "hexflux/basis/polynomials.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace hexflux {

namespace {

// P_degree(x) and P_(degree-1)(x).
std::pair<double, double> legendre_pair(int degree, double x) {
    double value = 1;
    double below = 0;
    for (int k = 0; k < degree; ++k) {
        below = std::exchange(value, ((2 * k + 1) * x * value - k * below) / (k + 1));
    }
    return {value, below};
}

// Sum of P_k(a) P_k(b) over the orthonormal polynomials of the first `count` degrees.
double reproducing_kernel(int count, double a, double b) {
    double total = 0;
    for (int k = 0; k < count; ++k)
        total += (k + 0.5) * legendre_pair(k, a).first * legendre_pair(k, b).first;
    return total;
}

constexpr int kNewtonSteps = 12;

std::pair<double, double> legendre_node(int count, int i) {
    double x = -std::cos(std::numbers::pi * (i + 0.75) / (count + 0.5));
    double slope = 0;
    for (int step = 0; step < kNewtonSteps; ++step) {
        const auto [value, below] = legendre_pair(count, x);
        slope = count * (x * value - below) / (x * x - 1);
        x -= value / slope;
    }
    return {x, 2 / ((1 - x * x) * slope * slope)};
}

std::pair<double, double> lobatto_node(int count, int i) {
    double x = -std::cos(std::numbers::pi * i / (count - 1));
    for (int step = 0; step < kNewtonSteps; ++step) {
        const auto [value, below] = legendre_pair(count - 1, x);
        x -= (x * value - below) / (count * value);
    }
    const double value = legendre_pair(count - 1, x).first;
    return {x, 2 / (count * (count - 1) * value * value)};
}

// The Lagrange polynomial of node `m` at x, without the factor of node `skipped`.
double lagrange(const Points& nodes, int m, double x, int skipped = -1) {
    double product = 1;
    for (int k = 0; k < std::ssize(nodes); ++k) {
        if (k != m && k != skipped) product *= (x - nodes[k]) / (nodes[m] - nodes[k]);
    }
    return product;
}

template <class Entry>
Matrix tabulate(const Points& from, const Points& to, Entry entry) {
    Matrix matrix(static_cast<int>(to.size()), static_cast<int>(from.size()));
    for (int i = 0; i < matrix.rows(); ++i) {
        for (int m = 0; m < matrix.columns(); ++m) matrix(i, m) = entry(to[i], m);
    }
    return matrix;
}

}  // namespace

std::vector<double> Quadrature::tensor_weights(int dims) const {
    std::vector<double> product{1};
    for (int axis = 0; axis < dims; ++axis) {
        std::vector<double> next;
        for (const double weight : weights) {
            for (const double inner : product) next.push_back(weight * inner);
        }
        product = std::move(next);
    }
    return product;
}

Quadrature quadrature(PointFamily family, int count) {
    Quadrature rule{Points(count), std::vector<double>(count)};
    for (int i = 0; 2 * i < count; ++i) {
        const auto [x, weight] = family == PointFamily::gauss_legendre ? legendre_node(count, i)
                                                                       : lobatto_node(count, i);
        const int mirror = count - 1 - i;
        rule.points[mirror] = -x;
        rule.points[i] = i == mirror ? 0 : x;
        rule.weights[i] = rule.weights[mirror] = weight;
    }
    return rule;
}

Points equispaced(int count) {
    Points points(count);
    for (int i = 0; i < count; ++i)
        points[i] = static_cast<double>(2 * i - count + 1) / (count - 1);
    return points;
}

std::vector<double> tensor_points(const Points& points, int dims) {
    const int n = static_cast<int>(points.size());
    std::vector<double> coordinates;
    for (int point = 0; point < power(n, dims); ++point) {
        for (int axis = 0; axis < dims; ++axis)
            coordinates.push_back(points[point / power(n, axis) % n]);
    }
    return coordinates;
}

Matrix interpolation(const Points& from, const Points& to) {
    return tabulate(from, to, [&](double x, int m) { return lagrange(from, m, x); });
}

Matrix differentiation(const Points& from, const Points& to) {
    return tabulate(from, to, [&](double x, int m) {
        double slope = 0;
        for (int k = 0; k < std::ssize(from); ++k) {
            if (k != m) slope += lagrange(from, m, x, k) / (from[m] - from[k]);
        }
        return slope;
    });
}

Matrix projection(const Quadrature& from, const Points& to) {
    return tabulate(from.points, to, [&](double x, int m) {
        return from.weights[m] * reproducing_kernel(static_cast<int>(to.size()), x, from.points[m]);
    });
}

ModalBasis::ModalBasis(const Points& points) {
    const auto orthonormal = [](double x, int k) {
        return std::sqrt(k + 0.5) * legendre_pair(k, x).first;
    };
    const Quadrature exact =
        quadrature(PointFamily::gauss_legendre, static_cast<int>(points.size()));
    to_values = to_modes = tabulate(points, points, orthonormal);
    for (int k = 0; k < to_modes.rows(); ++k) {
        for (int m = 0; m < to_modes.columns(); ++m)
            to_modes(k, m) = exact.weights[m] * orthonormal(exact.points[m], k);
    }
    to_modes = to_modes * interpolation(points, exact.points);
}

LineOperators::LineOperators(const Points& points)
    : LineOperators(points, projection({{1}, {1}}, points).values()) {}

LineOperators LineOperators::lumped(const Quadrature& rule) {
    std::vector<double> lifts = interpolation(rule.points, {1}).values();
    for (size_t i = 0; i < lifts.size(); ++i) lifts[i] /= rule.weights[i];
    return {rule.points, std::move(lifts)};
}

LineOperators::LineOperators(const Points& points, std::vector<double> lifts)
    : derivative(differentiation(points, points)),
      divergence(derivative),
      trace(interpolation(points, {1}).values()),
      lift(std::move(lifts)) {
    const int count = derivative.rows();
    for (int i = 0; i < count; ++i) {
        for (int m = 0; m < count; ++m) {
            divergence(i, m) += lift[count - 1 - i] * trace[count - 1 - m] - lift[i] * trace[m];
        }
    }
}

}  // namespace hexflux
