#include "hexflux/basis/lagrange.hpp"

#include "hexflux/basis/unrolled.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

LagrangeBasis::LagrangeBasis(Points nodes) : nodes_(std::move(nodes)), scales_(nodes_.size(), 1) {
    if (size() > kMostNodes)
        throw InputError("the order {} is above {}", size() - 1, kMostNodes - 1);
    for (int m = 0; m < size(); ++m) {
        for (int k = 0; k < size(); ++k) scales_[m] /= k == m ? 1 : nodes_[m] - nodes_[k];
    }
}

LagrangeBasis::Weights LagrangeBasis::operator()(double x) const {
    // Each polynomial is the product of the factors before its node and of those after it.
    Weights weights;
    double product = 1;
    double slope = 0;
    for (int m = 0; m < size(); ++m) {
        weights.values[m] = scales_[m] * product;
        weights.slopes[m] = scales_[m] * slope;
        slope = slope * (x - nodes_[m]) + product;
        product *= x - nodes_[m];
    }
    product = 1;
    slope = 0;
    for (int m = size() - 1; m >= 0; --m) {
        weights.slopes[m] = weights.slopes[m] * product + weights.values[m] * slope;
        weights.values[m] *= product;
        slope = slope * (x - nodes_[m]) + product;
        product *= x - nodes_[m];
    }
    return weights;
}

PointInterpolator::PointInterpolator(const LagrangeBasis& basis, int dims, std::vector<Vec> points)
    : n_(basis.size()), dims_(dims), points_(std::move(points)) {
    weights_.reserve(points_.size() * dims * n_);
    for (const Vec& point : points_) {
        for (int axis = 0; axis < dims; ++axis) {
            const auto along = basis(point[axis]).values;
            weights_.insert(weights_.end(), along.begin(), along.begin() + n_);
        }
    }
}

void PointInterpolator::operator()(const double* values, double* results) const {
    std::array<double, power(LagrangeBasis::kMostNodes, 2)> plane;
    std::array<double, LagrangeBasis::kMostNodes> line;
    with_unrolled_length(n_, [&](auto n) {
        const auto contract = [n](const double* weights, const double* from, int count,
                                  double* __restrict to) {
            const int length = n;
            for (int i = 0; i < count; ++i) {
                double total = 0;
#pragma GCC unroll 10
                for (int m = 0; m < length; ++m) total += weights[m] * from[m * count + i];
                to[i] = total;
            }
        };
        for (size_t i = 0; i < points_.size(); ++i) {
            const double* weights = &weights_[i * dims_ * n];
            const bool new_plane = i == 0 || points_[i][2] != points_[i - 1][2];
            if (new_plane && dims_ == 3) contract(weights + 2 * n, values, n * n, plane.data());
            if (new_plane || points_[i][1] != points_[i - 1][1])
                contract(weights + n, dims_ == 3 ? plane.data() : values, n, line.data());
            contract(weights, line.data(), 1, &results[i]);
        }
    });
}

}  // namespace hexflux
