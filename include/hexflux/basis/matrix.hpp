#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <span>
#include <vector>

namespace hexflux {

/// The storage of a small dense matrix, by rows. Its algebra is Eigen's, but only matrix.cpp
/// includes Eigen, whose headers would add over a second to the compiling of nearly every file.
class Matrix {
public:
    Matrix() = default;
    Matrix(int rows, int columns)
        : rows_(rows), columns_(columns), values_(static_cast<size_t>(rows) * columns) {}

    Matrix(int rows, int columns, std::vector<double> values)
        : rows_(rows), columns_(columns), values_(std::move(values)) {}

    int rows() const { return rows_; }
    int columns() const { return columns_; }
    double& operator()(int row, int column) { return values_[row * columns_ + column]; }
    double operator()(int row, int column) const { return values_[row * columns_ + column]; }
    const std::vector<double>& values() const { return values_; }
    double* data() { return values_.data(); }

private:
    int rows_ = 0;
    int columns_ = 0;
    std::vector<double> values_;
};

Matrix operator*(const Matrix& a, const Matrix& b);
Matrix operator*(double factor, Matrix a);
Matrix operator+(Matrix a, const Matrix& b);
Matrix identity(int size);
Matrix diagonal(std::span<const double> entries);
Matrix transposed(const Matrix& matrix);
/// The result's entries are not finite if the matrix is singular.
Matrix inverse(const Matrix& matrix);

std::vector<std::complex<double>> eigenvalues(const Matrix& matrix);

/// The greatest magnitude of a square matrix's eigenvalues.
double spectral_radius(const Matrix& matrix);

constexpr int power(int base, int exponent) {
    return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

/// Applies a matrix to lines of values whose points are `stride` apart. V is double or Vec.
template <class V>
std::vector<V> apply_to_lines(const Matrix& matrix, int stride, std::span<const V> values);

}  // namespace hexflux
