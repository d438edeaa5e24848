#pragma once

#include "hexflux/stepping/settings.hpp"

namespace hexflux {

/// Adds the keys of [solver-time-integrator] that only implicit steps have.
std::vector<Key> with_implicit_keys(std::vector<Key> keys);

/// Refuses what Newton's method cannot solve.
ImplicitSettings read_implicit_settings(Section& section, const Problem& problem);

}  // namespace hexflux
