#include "hexflux/basis/matrix.hpp"

#include <Eigen/Eigenvalues>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

using RowMajorMatrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

Eigen::Map<const RowMajorMatrix> as_eigen(const Matrix& matrix) {
    return {matrix.values().data(), matrix.rows(), matrix.columns()};
}

}  // namespace

Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix product(a.rows(), b.columns());
    // The blocked product would round according to the processor's cache sizes.
    Eigen::Map<RowMajorMatrix>(product.data(), product.rows(), product.columns()) =
        as_eigen(a).lazyProduct(as_eigen(b));
    return product;
}

std::vector<std::complex<double>> eigenvalues(const Matrix& matrix) {
    const Eigen::EigenSolver<RowMajorMatrix> solver(as_eigen(matrix), false);
    if (solver.info() != Eigen::Success)
        throw InternalError("the eigenvalues of an operator did not converge");
    return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

double spectral_radius(const Matrix& matrix) {
    double greatest = 0;
    for (const std::complex<double> value : eigenvalues(matrix))
        greatest = std::max(greatest, std::abs(value));
    return greatest;
}

}  // namespace hexflux
