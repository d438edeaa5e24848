#pragma once

#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// Points in order along curves.
struct Curves {
    Samples samples;
    std::vector<int> parts;       ///< Which curve each point is on, from 0.
    std::vector<double> lengths;  ///< From the start of its curve.
};

/// Joins segments, each sampled at `points`, which include both ends. An open curve starts at its
/// end of least x, or then of least y. A closed one starts there too, and runs clockwise. Where two
/// segments meet smoothly, one point has the mean of their values.
Curves join_segments(const Samples& segments, const Points& points);

}  // namespace hexflux
