#pragma once

#include "continued_wall.hpp"

namespace hexflux {

/// An outer face that is neither on the wall nor periodic.
struct OtherFacet : Facet {
    bool is_called_symmetry;
};

/// Finds the flat boundaries that mirror the wall. Either their names say so, or the wall meets
/// them at a right angle to within the error of `bulges`, which were estimated without mirrors.
std::vector<Seam> symmetry_planes(std::span<const Vec> points, std::span<const Facet> wall,
                                  std::span<const OtherFacet> others, const Bulges& bulges,
                                  double feature_angle);

}  // namespace hexflux
