#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// With a rotating frame: refuses periodic faces that the rotation does not treat alike, and warns
/// of a boundary that should be a surface of revolution and is not. Collective.
void check_frame(const Communicator& comm, const Case& setup, Faults& faults);

}  // namespace hexflux
