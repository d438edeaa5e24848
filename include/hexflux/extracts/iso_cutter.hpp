#pragma once

#include "hexflux/basis/point_set.hpp"

namespace hexflux {

/// Finds where values on a shape's lattice pass through zero, by marching over its simplices. Zero
/// counts as positive, so a surface that lies on a face belongs to the element on its negative
/// side.
class IsoCutter {
public:
    IsoCutter(const Shape& shape, int order);

    const PointSet& lattice() const { return lattice_; }

    /// A corner of the surface, between two points of the lattice.
    struct Crossing {
        int negative;
        int positive;
        double fraction;  ///< Of the way from the negative to the positive point.

        template <class T>
        T between(const std::vector<T>& values) const {
            return (1 - fraction) * values[negative] + fraction * values[positive];
        }
    };

    struct Cut {
        std::vector<Crossing> corners;
        /// The corners of each triangle, which faces the positive side, or in 2D of each segment.
        std::vector<int> cells;
    };

    /// Simplices with a value that is not finite are left out.
    Cut operator()(std::span<const double> values) const;

private:
    PointSet lattice_;
    std::vector<std::array<int, 4>> simplices_;
};

}  // namespace hexflux
