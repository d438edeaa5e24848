#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "hexflux/device/kernel.hpp"
#include "hexflux/sampling/sampled_flow.hpp"

namespace hexflux {

/// A batch size that keeps a device busy in little memory, for elements of `points` points.
constexpr size_t modest_batch(size_t points) {
    return (size_t{1} << 20) / points;
}

/// Copies the accepted state of chosen elements, and optionally its gradient, to a compact array on
/// the device, a block at a time; see kernels/sampling/gather.cl.
class FieldGather {
public:
    /// The most elements of a block that are gathered at once.
    using BatchSize = std::function<size_t(const Block&)>;
    /// Takes a range of chosen_in(block), and its fields by element, then row, then point.
    using BatchUse = std::function<void(const Block& block, const Buffer& fields, Run elements)>;

    /// Without `batch_size`, the batches are modest ones.
    FieldGather(const SampledFlow& flow, const std::vector<int>& elements, bool gradients,
                const BatchSize& batch_size = {});

    /// The number of fields: the conservative variables and then, optionally, the gradient of each.
    size_t rows() const { return rows_; }
    /// The chosen elements that a block holds, in the order given, and their positions there.
    const std::vector<int>& chosen_in(const Block& block) const {
        return parts_[block.number].elements;
    }
    const Buffer& positions_in(const Block& block) const { return parts_[block.number].positions; }
    size_t batch_in(const Block& block) const { return parts_[block.number].batch; }

    /// Calls `use` for each batch of each block. Only the accepted state has gradients.
    /// Collective.
    void run(double time, const BatchUse& use, Register state = &Fields::old);
    /// The fields of each chosen element in turn, by row and then by point, and padded as
    /// ElementOffsets describes. Collective.
    std::vector<double> read(double time);
    /// The resolution of each chosen element, by its number in the rank's mesh. Collective.
    std::vector<double> resolutions(double time);

private:
    struct Part {
        std::vector<int> elements;
        std::vector<size_t> offsets;  ///< Where read() puts each element's fields.
        size_t batch = 0;
        Buffer positions;
        std::optional<Kernel> kernel;  ///< A part without elements has none.
    };

    SampledFlow flow_;
    bool gradients_;
    size_t rows_;
    size_t size_ = 0;
    std::vector<Part> parts_;  // By block.
    Buffer fields_;
};

}  // namespace hexflux
