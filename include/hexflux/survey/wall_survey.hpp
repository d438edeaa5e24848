#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Prints y+ at the first solution points of each no-slip wall, and warns of one that is too coarse
/// to have no model. The friction comes from the law of the wall at the top of the first element,
/// since the gradient at a coarse wall, or of a uniform start, says little. Collective.
void report_walls(const Communicator& comm, const Case& setup, const ElementValues& state,
                  double time);

}  // namespace hexflux
