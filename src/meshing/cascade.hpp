#pragma once

#include "plane_fill.hpp"
#include "section.hpp"

namespace hexflux {

/// One period of a row of blades that repeat along y, with its inlet and its outlet this far from
/// them. The periodic sides keep to the middle of the passage.
Polygon cascade_passage(const std::vector<AerofoilSection>& sections, double pitch, double far,
                        const SizeField& sizes);

}  // namespace hexflux
