#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Warns of each wall or inflow that is ten times hotter or colder than the initial flow beside it,
/// which is usually a temperature given for cp T. Collective.
void check_temperatures(const Communicator& comm, const Case& setup, Faults& faults);

}  // namespace hexflux
