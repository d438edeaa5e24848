#include "hexflux/basis/matrix.hpp"
#include "hexflux/basis/unrolled.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {
namespace {

template <class V>
void multiply_lines(const Matrix& matrix, auto length, size_t stride, std::span<const V> values,
                    V* __restrict results) {
    const size_t rows = matrix.rows();
    const size_t columns = length;
    const size_t planes = values.size() / (stride * columns);
    for (size_t plane = 0; plane < planes; ++plane) {
        for (size_t i = 0; i < stride; ++i) {
            const V* line = &values[plane * columns * stride + i];
            for (size_t row = 0; row < rows; ++row) {
                const double* entries = &matrix.values()[row * columns];
                V total{};
#pragma GCC unroll 10
                for (size_t m = 0; m < columns; ++m) total += entries[m] * line[m * stride];
                results[(plane * rows + row) * stride + i] = total;
            }
        }
    }
}

}  // namespace

template <class V>
std::vector<V> apply_to_lines(const Matrix& matrix, int stride, std::span<const V> values) {
    std::vector<V> result(values.size() / matrix.columns() * matrix.rows());
    with_unrolled_length(matrix.columns(), [&](auto length) {
        multiply_lines(matrix, length, stride, values, result.data());
    });
    return result;
}

template std::vector<double> apply_to_lines(const Matrix&, int, std::span<const double>);
template std::vector<Vec> apply_to_lines(const Matrix&, int, std::span<const Vec>);

}  // namespace hexflux
