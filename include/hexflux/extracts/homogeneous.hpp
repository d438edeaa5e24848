#pragma once

#include "hexflux/extracts/patches.hpp"

namespace hexflux {

/// Averages `integrands` over `directions`, letters of xyz along which the patches are extruded.
/// The result has `points` on each distinct cross-section, at 0 along those directions, for each
/// shape of cross-section. The points must have their shape's symmetry.
PerShape<Samples> average_over(const std::string& directions, Quantities& quantities,
                               const std::vector<Expression>& integrands,
                               const std::vector<Patch>& patches, const PointsOf& points);

}  // namespace hexflux
