#pragma once

#include "hexflux/sampling/sampled_flow.hpp"

namespace hexflux {

/// Copies the accepted state of chosen elements, and optionally its gradient, to a compact array on
/// the device; see kernels/plugins/gather.cl.
class FieldGather {
public:
    /// `batch` is the most elements that are gathered at once.
    FieldGather(const SampledFlow& flow, const std::vector<int>& elements, bool gradients,
                size_t batch);

    /// The number of fields: the conservative variables and then, optionally, the gradient of each.
    size_t rows() const { return rows_; }
    size_t batch() const { return batch_; }
    const Buffer& positions_in(const Block& block) const { return positions_[block.number]; }
    /// Calls `use` for each batch, with its range of elements and its fields, which are ordered by
    /// element, then row, then point. Collective.
    void run(double time, const std::function<void(const Buffer& fields, Run elements)>& use);

private:
    SampledFlow flow_;
    bool gradients_;
    size_t rows_;
    size_t batch_;
    Kernel kernel_;
    size_t count_;
    std::vector<Buffer> positions_;  // Each chosen element's index in each block, or -1.
    Buffer fields_;
};

/// A batch size that keeps a device busy in little memory, for elements of `points` points.
constexpr size_t modest_batch(size_t points) {
    return (size_t{1} << 20) / points;
}

}  // namespace hexflux
