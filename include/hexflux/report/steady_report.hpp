#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// How a steady case is to be solved, in a line.
std::string describe_steady(const Case& setup);

/// These two say why a run has ended and, if it has not converged, where and what may help.
/// Collective.
void print_verdict(const Case& setup, System& system, Integrator& integrator);
std::string explain_divergence(const Case& setup, System& system, Integrator& integrator);
/// Of implicit steps.
std::string explain_collapse(const Case& setup, System& system, Integrator& integrator);

}  // namespace hexflux
