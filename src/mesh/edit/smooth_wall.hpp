#pragma once

#include "continued_wall.hpp"

namespace hexflux {

struct SmoothWall {
    Bulges bulges;             ///< For every edge of the wall.
    std::int64_t sharp = 0;    ///< The corners in 2D, or the edges in 3D, that stay sharp.
    double greatest_turn = 0;  ///< The greatest angle that is smoothed, in radians.
    Vec place_of_turn = {};
};

/// Estimates the smooth surface through a faceted wall's nodes. Where facets meet at more than the
/// feature angle, which is in radians, or at a crease beside a flat, each side is estimated alone.
SmoothWall smooth_wall(const ContinuedWall& faceted, double feature_angle);

}  // namespace hexflux
