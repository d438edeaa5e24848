#pragma once

#include <functional>

#include "size_field.hpp"
#include "triangulation.hpp"

namespace hexflux {

struct SurfaceSizes {
    double longest;
    double shortest;
    double turn;  ///< Of one element on a curved wall, in radians.
    double at_sharp_edge;
    double wake_growth;  ///< The slope of the size along x behind the body, or 0 for no wake.
    double wake_length;
    /// A further limit, at a point of the wall with this normal.
    std::function<double(const Vec&, const Vec&)> limit;
};

/// The sizes that a surface's curvature, its sharp edges and its wake ask for.
std::vector<SizeField::Source> surface_sources(const Triangulation& surface,
                                               const SurfaceSizes& sizes);

}  // namespace hexflux
