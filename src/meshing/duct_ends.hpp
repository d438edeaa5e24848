#pragma once

#include "triangulation.hpp"

namespace hexflux {

/// A flat face through which the flow enters or leaves a duct.
struct DuctEnd {
    Vec centre;
    Vec inward;  ///< The unit normal.
    double area;
    double perimeter;  ///< Along the wall, and not along a plane of symmetry.
    double radius;     ///< Its greatest distance from the centre.

    /// Whether a triangle with these corners lies on it.
    bool holds(std::span<const Vec> corners) const;
};

/// The ends of the solid that is a duct's fluid, in order of x, then y and z.
std::vector<DuctEnd> duct_ends(const Triangulation& surface);

}  // namespace hexflux
