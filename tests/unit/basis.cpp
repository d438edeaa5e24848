#include <algorithm>
#include <cmath>
#include <set>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/basis/polynomials.hpp"
#include "support.hpp"

namespace hexflux {

TEST(Quadrature, IsExactToItsDegree) {
    for (const PointFamily family : {PointFamily::gauss_legendre, PointFamily::gauss_lobatto}) {
        for (int degree = 0; degree <= 40; degree += 2) {
            const Quadrature rule =
                quadrature(family, degree / 2 + (family == PointFamily::gauss_legendre ? 1 : 2));
            double integral = 0;
            for (size_t i = 0; i < rule.points.size(); ++i)
                integral += rule.weights[i] * std::pow(rule.points[i], degree);
            EXPECT_NEAR(integral, 2.0 / (degree + 1), 1e-14);
        }
    }
}

TEST(LineOperators, DivergenceWithItsLiftsIsTheDerivative) {
    for (int n = 2; n <= 9; ++n) {
        const Points x = quadrature(PointFamily::gauss_lobatto, n).points;
        const LineOperators line(x);
        for (int i = 0; i < n; ++i) {
            double slope = line.lift[i] - line.lift[n - 1 - i] * std::pow(-1, n - 1);
            for (int m = 0; m < n; ++m) slope += line.divergence(i, m) * std::pow(x[m], n - 1);
            EXPECT_NEAR(slope, (n - 1) * std::pow(x[i], n - 2), 1e-12);
        }
    }
}

TEST(Matrix, SpectralRadiusIsExactForComplexEigenvalues) {
    // The eigenvalues are 3 + 4i, 3 - 4i and -2, and the matrix is far from normal.
    Matrix matrix(3, 3);
    std::ranges::copy(std::array{3, -8, 100, 2, 3, 50, 0, 0, -2}, matrix.data());
    EXPECT_NEAR(spectral_radius(matrix), 5, 1e-13);
    EXPECT_NEAR(spectral_radius(matrix * matrix), 25, 1e-12);
}

TEST(Lattice, OrientationsAreDistinctPermutations) {
    const Lattice lattice{3, 3};
    std::set<std::vector<int>> seen;
    for (int orientation = 0; orientation < lattice.orientations(); ++orientation) {
        std::vector<int> image(lattice.face_points());
        for (int q = 0; q < lattice.face_points(); ++q) image[q] = lattice.oriented(q, orientation);
        EXPECT_THAT(image, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8));
        seen.insert(image);
    }
    EXPECT_EQ(seen.size(), 8);
}

}  // namespace hexflux
