#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Refuses an interface, or an outlet's mass flow, that does not suit the formulation.
void refuse_misplaced_interfaces(Config& config, const Case& setup);

/// Refuses an interface whose sides do not cover one surface. Collective.
void check_interfaces(const Communicator& comm, const Case& setup, Faults& faults);

}  // namespace hexflux
