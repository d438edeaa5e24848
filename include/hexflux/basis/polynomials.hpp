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

    /// The weights of the tensor-product quadrature rule on a square or a cube, x fastest.
    std::vector<double> tensor_weights(int dims) const;
};

Quadrature quadrature(PointFamily family, int count);

Points equispaced(int count);

/// The coordinates of the tensor-product points, one point after another, x fastest.
std::vector<double> tensor_points(const Points& points, int dims);

/// The matrix that maps a polynomial's values at `from` to its values at `to`.
Matrix interpolation(const Points& from, const Points& to);

/// The matrix that maps a polynomial's values at `from` to its derivatives at `to`.
Matrix differentiation(const Points& from, const Points& to);

/// The matrix that maps values at quadrature points to their L2 projection, as values at `to`.
Matrix projection(const Quadrature& from, const Points& to);

/// The transforms between a polynomial's nodal values and its orthonormal Legendre coefficients.
struct ModalBasis {
    explicit ModalBasis(const Points& points);

    Matrix to_modes;
    Matrix to_values;
};

/// The 1D operators of flux reconstruction with the nodal DG correction functions (Huynh, 2007).
/// The points are symmetric, so the low end's `trace` and `lift` are the high end's reversed.
struct LineOperators {
    explicit LineOperators(const Points& points);
    /// The operators with the mass matrix lumped at the quadrature points, for the split forms.
    static LineOperators lumped(const Quadrature& rule);

    Matrix derivative;
    /// `derivative` minus the correction for the element's own flux at both ends.
    Matrix divergence;
    std::vector<double> trace;  ///< The weights that interpolate to +1.
    std::vector<double> lift;   ///< The derivative of the correction function that is 1 at +1.

private:
    LineOperators(const Points& points, std::vector<double> lifts);
};

}  // namespace hexflux
