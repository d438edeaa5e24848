#pragma once

#include "hexflux/drawing/image.hpp"
#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// The first quantity on the surface of revolution at `options.span`, unrolled so that angles are
/// kept: the angle about the axis goes up, and the integral of dm/r along the meridian across.
Image paint_span(const StoredFlow& flow, Quantities& quantities, const PictureOptions& options);

}  // namespace hexflux
