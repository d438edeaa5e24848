#include "hexflux/basis/matrix.hpp"

namespace hexflux {

Matrix operator*(const Matrix& a, const Matrix& b) {
    Matrix product(a.rows(), b.columns());
    for (int i = 0; i < a.rows(); ++i) {
        for (int j = 0; j < b.columns(); ++j) {
            for (int k = 0; k < a.columns(); ++k) product(i, j) += a(i, k) * b(k, j);
        }
    }
    return product;
}

}  // namespace hexflux
