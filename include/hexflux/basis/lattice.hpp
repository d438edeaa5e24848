#pragma once

#include <array>

#include "hexflux/basis/matrix.hpp"

namespace hexflux {

/// The numbering of n^dims points in a quadrilateral or a hexahedron, x fastest.
/// Face 2*axis + side is at the low (0) or high (1) end of an axis. Its points run over the other
/// axes, the lower one fastest, and each ends a line of n points that crosses the element.
struct Lattice {
    int dims = 3;
    int n = 2;

    int points() const { return power(n, dims); }
    int face_points() const { return power(n, dims - 1); }
    int orientations() const { return dims == 2 ? 2 : 8; }
    int stride(int axis) const { return power(n, axis); }
    int coordinate(int point, int axis) const { return point / stride(axis) % n; }

    /// The index of point m on the line that runs along `axis` through face point q.
    int on_line(int axis, int q, int m) const {
        return q % stride(axis) + (m + q / stride(axis) * n) * stride(axis);
    }

    /// The volume index of a corner. Corners are numbered as in a lattice with n = 2.
    int corner(int index) const {
        int point = 0;
        for (int axis = 0; axis < dims; ++axis)
            point += (index >> axis & 1) * (n - 1) * stride(axis);
        return point;
    }

    /// The volume index of corner q of a face.
    int face_corner(int face, int q) const {
        const int axis = face / 2;
        const int lower_bits = q & ((1 << axis) - 1);
        return corner(lower_bits | face % 2 << axis | (q - lower_bits) << 1);
    }

    /// The neighbour's number for face point q. Bits 0 and 1 of the orientation reverse the
    /// face's two axes, and then bit 2 swaps them.
    int oriented(int q, int orientation) const {
        const int a = (orientation & 1) != 0 ? n - 1 - q % n : q % n;
        const int b = (orientation & 2) != 0 ? n - 1 - q / n : q / n;
        return (orientation & 4) != 0 ? b + n * a : a + n * b;
    }
};

}  // namespace hexflux
