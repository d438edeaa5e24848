#pragma once

#include "hexflux/basis/matrix.hpp"

namespace hexflux {

/// A linear map between the values at two sets of points. It is one dense matrix or, on a tensor
/// product, a small matrix for each axis in turn.
class Operator {
public:
    /// The identity.
    Operator() = default;
    /// The matrix acts on lines of values whose points are `stride` apart.
    explicit Operator(Matrix matrix, int stride = 1) {
        factors_.push_back({std::move(matrix), stride});
    }

    /// Applies one matrix along each of the first `dims` axes, to values that are stored x fastest.
    static Operator along_axes(int dims, const std::array<const Matrix*, 3>& axes) {
        Operator product;
        for (int axis = 0, stride = 1; axis < dims; stride *= axes[axis++]->rows())
            product.factors_.push_back({*axes[axis], stride});
        return product;
    }

    static Operator along_axes(int dims, const Matrix& each) {
        return along_axes(dims, {&each, &each, &each});
    }

    /// The composition that applies this operator first, and then `next`.
    Operator then(const Operator& next) const {
        Operator both = *this;
        both.factors_.insert(both.factors_.end(), next.factors_.begin(), next.factors_.end());
        return both;
    }

    /// Applies the operator to any number of consecutive fields, whose values are numbers or Vecs.
    template <class Values>
    auto operator()(const Values& values) const {
        using V = Values::value_type;
        if (factors_.empty()) return std::vector<V>(values.begin(), values.end());
        std::vector<V> result = apply_to_lines<V>(factors_[0].matrix, factors_[0].stride, values);
        for (size_t i = 1; i < factors_.size(); ++i)
            result = apply_to_lines<V>(factors_[i].matrix, factors_[i].stride, result);
        return result;
    }

    /// The operator as one matrix, which acts on a field of `columns` values.
    Matrix dense(int columns) const {
        const std::vector<double> images = (*this)(identity(columns).values());
        return transposed(Matrix(columns, static_cast<int>(images.size()) / columns, images));
    }

private:
    struct Factor {
        Matrix matrix;
        int stride;
    };

    std::vector<Factor> factors_;
};

}  // namespace hexflux
