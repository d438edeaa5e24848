#pragma once

#include <array>

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// The Lagrange polynomials of a set of nodes, evaluated anywhere without allocating.
class LagrangeBasis {
public:
    static constexpr int kMostNodes = 16;

    struct Weights {
        std::array<double, kMostNodes> values;
        std::array<double, kMostNodes> slopes;
    };

    explicit LagrangeBasis(Points nodes);

    int size() const { return static_cast<int>(nodes_.size()); }
    Weights operator()(double x) const;

private:
    Points nodes_;
    std::vector<double> scales_;
};

/// Evaluates polynomials on a square or a cube at arbitrary points. Consecutive points with the
/// same y and z reuse partial sums, so a lattice of points costs no more than sum factorisation.
class PointInterpolator {
public:
    PointInterpolator(const LagrangeBasis& basis, int dims, std::vector<Vec> points);

    /// Interpolates from values at the basis's nodes to one result at each point.
    void operator()(const double* values, double* results) const;

private:
    int n_;
    int dims_;
    std::vector<Vec> points_;
    std::vector<double> weights_;
};

}  // namespace hexflux
