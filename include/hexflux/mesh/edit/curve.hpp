#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// The default feature angle is high, since a coarse aerofoil's nose may turn by 60 degrees.
inline constexpr double kUsualFeatureDegrees = 70;
/// Smoothing a greater turn than this is reported, since the turn may be a real corner.
inline constexpr double kDoubtfulDegrees = 30;

/// Makes the named faceted walls smooth, and bends the cells near them. Reports what was done, and
/// warns where a wall had to stay flatter to keep a cell valid. Neighbouring elements must have
/// their face nodes in common, as with_order() leaves them.
void curve_walls(NodalMesh& mesh, const Names& walls, double feature_degrees);

}  // namespace hexflux
