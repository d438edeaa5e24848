#pragma once

#include "layer_front.hpp"

namespace hexflux {

/// Moves the front's nodes along their rays, as far toward their goals as the elements beyond can
/// give way. Returns the displacement of every point. No step leaves an element much more distorted
/// than it began, so corners and narrow gaps only make the layer thinner.
std::vector<Vec> push_front(const NodalMesh& mesh, const LayerFront& front);

}  // namespace hexflux
