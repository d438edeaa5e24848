#pragma once

#include "hexflux/block/vector.hpp"

namespace hexflux {

/// Adds kernels/solvers/narrow.cl to a program of this width.
ProgramSource& with_narrow_values(ProgramSource& source, int width);
/// A program for kernels that give a work-item one value of type T from each row of a vector; see
/// kernels/solvers/rows.cl.
ProgramSource with_vector_rows(ProgramSource source, const Block& block);
void launch_on_rows(Kernel& kernel, const Block& block, double vectors_moved);

/// Many unit vectors in single precision, whose products with another take one launch; see
/// kernels/solvers/basis.cl. Every vector must be zero in the blocks' padding.
class KrylovBasis {
public:
    KrylovBasis(Blocks& blocks, int capacity);

    int capacity() const { return capacity_; }

    /// The products of `x` with the first `count` vectors, and then with itself. They have the same
    /// bits on any ranks, which must all call this.
    std::vector<double> products(const Vector& x, int count);
    /// Multiplies `x` by `factor`, and adds the first vectors with these weights. The result may be
    /// stored as the vector that follows those.
    void combine(double factor, const std::vector<double>& weights, Vector& x, bool stores);

private:
    /// A device limits the size of one buffer to about this fraction of its memory.
    static constexpr int kShelves = 4;

    struct Part {
        Kernel products;
        Kernel combine;
        int share;  // The points of a work-item.
        size_t chunks;
        Buffer sums;
        std::array<Buffer, kShelves> shelves = {};
    };

    Blocks& blocks_;
    int capacity_;
    Buffer weights_;
    std::vector<Part> parts_;  // By block.
};

}  // namespace hexflux
