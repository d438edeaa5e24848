#pragma once

#include <cstdint>
#include <vector>

#include "hexflux/basis/lattice.hpp"

namespace hexflux {

/// Where each point of a work-group lives in a row of scratch.
///
/// Local memory serves `banks` values at once, if they are in different banks. Lines cross an
/// element in every direction, so the plain order of the points has them collide, which costs
/// `residual` about 5% of its time. The map changes no result.
struct GroupMap {
    /// Work-item `axis * pitch + element * face_points + q` takes the line through face point q.
    GroupMap(const Lattice& lattice, int elements, int pitch, int banks);

    Lattice lattice;
    int elements;
    int pitch;
    int banks;
    std::vector<int> cells;  ///< Each point's cell. There are as many as a row has.

    int items() const { return lattice.dims * pitch; }
    bool has_line(int item) const { return item % pitch < elements * lattice.face_points(); }
    int point_on(int item, int m) const;

    /// `cells`, and then for each m the cell of point m on each work-item's line.
    std::vector<std::int32_t> table() const;
};

}  // namespace hexflux
