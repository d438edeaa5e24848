#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// A value of each variable at each solution point of the mesh, on the ranks' devices. Allocate
/// vectors before the first step, so that `check` counts them. The blocks must outlive it.
class Vector {
public:
    /// Allocates one, whose values are undefined. This does not communicate.
    Vector(Blocks& blocks, const std::string& name);
    /// Stands for one of the blocks' own registers.
    Vector(Blocks& blocks, Register held) : blocks_(&blocks), held_(held) {}

    Buffer& operator[](const Block& block) {
        return held_ != nullptr ? (*blocks_)[block.number].fields.*held_ : owned_[block.number];
    }
    const Buffer& operator[](const Block& block) const {
        return held_ != nullptr ? block.fields.*held_ : owned_[block.number];
    }

    void load(const ElementValues& values);
    /// This rank's values, at Blocks::state_offsets.
    std::vector<double> read() const;
    /// One variable, for a reduction.
    Blocks::Rows row(int variable) const;

    void clear();
    void assign(const Vector& x);
    /// Exchanges the two vectors' values without copying them.
    void swap(Vector& x) noexcept;
    /// A second vector in the same memory, which must only be read.
    Vector alias() const;

    // These and dot() need Blocks::compile_vector_kernels(). Any two operands may be the same.
    void scale(double a) { combine(0, a, *this, nullptr); }
    void axpy(double a, const Vector& x) { combine(1, a, x, nullptr); }
    /// Adds a (x - y), which keeps the digits of a small difference.
    void add_difference(double a, const Vector& x, const Vector& y) { combine(1, a, x, &y); }

    /// Has the same bits on any ranks, and overwrites nothing. Every rank must call it.
    double dot(const Vector& x) const;

private:
    void combine(int keeps, double a, const Vector& x, const Vector* y);

    Blocks* blocks_;
    Register held_ = nullptr;
    std::vector<Buffer> owned_;  // By block.
};

}  // namespace hexflux
