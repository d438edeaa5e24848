#pragma once

#include "hexflux/post/variables.hpp"

namespace hexflux {

struct PictureOptions {
    /// The default is the Mach number, the pressure on a boundary, or an average's first field.
    std::string field;
    Names boundaries;   ///< If any are named, they are drawn in place of a plane.
    std::string plane;  ///< Such as "z=0.5"; by default across the middle of z.
    std::string view;   ///< The side from which a boundary is seen, such as "-x".
    std::vector<double> window;
    std::vector<double> range;
    std::string colours = "viridis";
    int pixels = 1200;  ///< Along the longer side.
    FreeStream free_stream;
};

/// Evaluates the polynomials at each pixel.
void draw_flow(StoredFlow& flow, const PictureOptions& options, const std::string& title,
               const Path& picture);

}  // namespace hexflux
