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

/// Evaluates polynomials on a square or a cube at any points. Consecutive points that share their
/// later coordinates share the work, so a lattice costs what a tensor product would.
class PointInterpolator {
public:
    PointInterpolator(const LagrangeBasis& basis, int dims, std::vector<Vec> points);

    /// From values on the basis's lattice to one at each point.
    void operator()(const double* values, double* results) const;

private:
    int n_;
    int dims_;
    std::vector<Vec> points_;
    std::vector<double> weights_;
};

}  // namespace hexflux
