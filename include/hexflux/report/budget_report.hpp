#pragma once

#include "hexflux/stepping/integrator.hpp"

namespace hexflux {

/// The summary's table of what crosses each boundary. It warns of an inlet or an outlet whose net
/// flow is the wrong way.
void print_budget(const Problem& problem, const Budget& budget, bool is_steady,
                  const std::optional<Integrator::Effort>& solves);

}  // namespace hexflux
