#pragma once

#include "hexflux/solver/solver.hpp"

namespace hexflux {

/// Copies the accepted state of chosen elements, and perhaps its gradient, to a plain array on the
/// device; see kernels/plugins/gather.cl.
class FieldGather {
public:
    /// `batch` is the most elements that are gathered at once.
    FieldGather(Solver& solver, const std::vector<int>& elements, bool gradients, size_t batch);

    /// The conservative variables, and then perhaps the gradient of each.
    size_t rows() const { return rows_; }
    size_t batch() const { return batch_; }
    /// Gives `use` each batch in turn: element by row by point, and the range of elements.
    /// Collective.
    void run(double time, const std::function<void(const Buffer& fields, Run elements)>& use);

private:
    Solver& solver_;
    bool gradients_;
    size_t rows_;
    size_t batch_;
    Kernel kernel_;
    Buffer chosen_;
    Buffer fields_;
};

/// A batch that keeps a device busy, in little memory. `points` are each element's.
constexpr size_t modest_batch(size_t points) {
    return (size_t{1} << 20) / points;
}

}  // namespace hexflux
