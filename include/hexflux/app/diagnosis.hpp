#pragma once

#include "hexflux/app/case.hpp"

namespace hexflux {

/// Takes a failed step again, a stage at a time, and says where it first went wrong and what may
/// help.  Collective.
std::string explain_failure(const Case& setup, Solver& solver, Integrator& integrator,
                            const Attempt& attempt);

}  // namespace hexflux
