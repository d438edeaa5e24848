#pragma once

#include "hexflux/run/case.hpp"

namespace hexflux {

/// Takes a failed step again, a stage at a time, and says where it first went wrong and what may
/// help.  Collective.
std::string explain_failure(const Case& setup, System& system, Integrator& integrator,
                            const Attempt& attempt);

}  // namespace hexflux
