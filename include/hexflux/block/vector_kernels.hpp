#pragma once

#include "hexflux/block/fields.hpp"
#include "hexflux/core/exact_sum.hpp"
#include "hexflux/device/kernel.hpp"

namespace hexflux {

class Block;

/// One row of a field that has `rows` times `columns` values for each element.
struct FieldRow {
    const Buffer& field;
    int rows;
    int row;
    int columns;
};

/// Linear combinations and reductions over a block's elements. A reduction is the same however the
/// mesh is divided, and is not finite if any of its values is not.
class VectorKernels {
public:
    explicit VectorKernels(Block& block);

    /// Makes `total` a (x - y), or adds that if it `keeps` its values. A null y counts as zero.
    void combine(Buffer& total, int keeps, double a, const Buffer& x, const Buffer* y);
    ExactSum dot(const Buffer& x, const Buffer& y);
    /// Sums the values or, unless `exponent` is 0, that power of their sizes.
    ExactSum sum(const FieldRow& values, double exponent = 0);
    /// The greatest size.
    double max(const FieldRow& values);
    /// The greatest size at each position.
    const Buffer& element_maxima(const FieldRow& values);

private:
    void launch(Kernel& kernel, const FieldRow& values);
    ExactSum read_sums() const;

    Block& block_;
    size_t groups_;
    Program program_;
    Kernel combine_;
    Kernel dot_;
    Kernel sum_;
    Kernel max_;
    Kernel element_max_;
    Buffer sums_;
    Buffer maxima_;
    Buffer element_maxima_;
};

}  // namespace hexflux
