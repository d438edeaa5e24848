#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Takes a failed step again, a stage at a time, and says where it first went wrong and what may
/// help.  Collective.
std::string explain_failure(const Case& setup, System& system, Integrator& integrator);

}  // namespace hexflux
