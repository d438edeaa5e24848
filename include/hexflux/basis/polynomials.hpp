#pragma once

#include <vector>

#include "hexflux/basis/matrix.hpp"

namespace hexflux {

/// Points on [-1, 1], in increasing order.
using Points = std::vector<double>;

enum class PointFamily { gauss_legendre, gauss_lobatto };

struct Quadrature {
    Points points;
    std::vector<double> weights;

    /// The weights of the product rule on a square or a cube, x fastest.
    std::vector<double> tensor_weights(int dims) const;
};

Quadrature quadrature(PointFamily family, int count);

/// The smallest rule of the family that integrates polynomials of this degree exactly.
Quadrature quadrature_of_degree(PointFamily family, int degree);

Points equispaced(int count);

/// The coordinates of each point of the product set in turn, x fastest.
std::vector<double> tensor_points(const Points& points, int dims);

/// Takes a polynomial's values at `from` to its values at `to`.
Matrix interpolation(const Points& from, const Points& to);

/// Takes a polynomial's values at `from` to its slopes at `to`.
Matrix differentiation(const Points& from, const Points& to);

/// Takes values at a rule's points to their L2 projection, as values at `to`.
Matrix projection(const Quadrature& from, const Points& to);

/// Between a polynomial's values and its coefficients in the orthonormal Legendre basis.
struct ModalBasis {
    explicit ModalBasis(const Points& points);

    Matrix to_modes;
    Matrix to_values;
};

/// The 1D operators of flux reconstruction with the nodal DG correction functions (Huynh, 2007).
/// The points are symmetric, so the low end's `trace` and `lift` are the high end's reversed.
struct LineOperators {
    explicit LineOperators(const Points& points);
    /// With the mass lumped on a rule's points, as the split forms need.
    static LineOperators lumped(const Quadrature& rule);

    Matrix derivative;
    Matrix divergence;          ///< `derivative`, less the lift of the flux's own end values.
    std::vector<double> trace;  ///< Gives the value at +1.
    std::vector<double> lift;   ///< The slope of the correction function that is 1 at +1.

private:
    LineOperators(const Points& points, std::vector<double> lifts);
};

}  // namespace hexflux
