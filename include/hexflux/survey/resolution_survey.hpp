#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Says if much of the flow, or of any wall, is poorly resolved, and where. Collective.
void report_resolution(const Communicator& comm, const Case& setup, const ElementValues& state);

}  // namespace hexflux
