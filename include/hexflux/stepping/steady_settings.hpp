#pragma once

#include "hexflux/physics/problem.hpp"
#include "hexflux/stepping/settings.hpp"

namespace hexflux {

/// Why Newton's method cannot solve this problem's equations; empty if it can.
std::string obstacle_to_newton(const Problem& problem);

/// Adds the keys of formulation = steady.
std::vector<Key> with_steady_keys(std::vector<Key> keys);
TimeSettings read_steady_settings(Section& section, const Problem& problem);

/// Records a fault for each part of a case that needs the time to pass.
void refuse_what_is_unsteady(Config& config, const Problem& problem);

/// Gives each char-riem-inv boundary the type far-field, since its switch would keep a solve
/// from converging.
void blend_far_fields(Problem& problem);

/// Whether no boundary lets the gas through. Its steady state then depends on how much there is,
/// which local steps would not conserve, so all elements take the same step.
bool is_closed(const Problem& problem);

bool captures_shocks(const Problem& problem);

}  // namespace hexflux
