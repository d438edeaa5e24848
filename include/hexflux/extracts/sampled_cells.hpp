#pragma once

#include "hexflux/parallel/communicator.hpp"
#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// A rank's cells of one shape, each with the same number of points, to be sampled on demand.
struct SampledCells {
    const Shape* shape;
    size_t count;
    size_t points_in_cell;
    /// Of `count` cells from `first`. It does not communicate.
    std::function<Samples(size_t first, size_t count)> sample;
};

/// The positions and the columns at some of the points.
Samples points_of(const Samples& samples, size_t first, size_t count);

enum class Arrival { in_order, in_any_order };

/// Gives the first rank every rank's samples, a piece at a time, with the number of cells that
/// precede each piece. The ranks sample side by side only if the order is free. Collective.
void collect(const Communicator& comm, const SampledCells& cells, Arrival arrival,
             const std::function<void(size_t preceding, Samples piece)>& use);

}  // namespace hexflux
