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

/// Reduces over a block's elements, on the device, with a result that is the same however the
/// mesh is divided. A value that is not finite gives a result that is not.
class Reduction {
public:
    explicit Reduction(Block& block);

    /// Of the values or, unless `exponent` is 0, of that power of their sizes.
    ExactSum sum(const FieldRow& values, double exponent = 0);
    /// The greatest size.
    double max(const FieldRow& values);
    /// The greatest size at each position.
    const Buffer& element_maxima(const FieldRow& values);

private:
    void launch(Kernel& kernel, const FieldRow& values);

    Block& block_;
    size_t groups_;
    Program program_;
    Kernel sum_;
    Kernel max_;
    Kernel element_max_;
    Buffer sums_;
    Buffer maxima_;
    Buffer element_maxima_;
};

}  // namespace hexflux
