#pragma once

#include "hexflux/mesh/periodic.hpp"

namespace hexflux {

/// The same as match_periodic(), for sides of which some faces meet one to two or one to four.
/// Returns nothing unless some do, and all the others match.
std::optional<PeriodicMatch> match_hanging_periodic(const NodalMesh& mesh,
                                                    const PeriodicGroups& groups,
                                                    const std::optional<Vec>& axis);

}  // namespace hexflux
