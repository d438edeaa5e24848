#pragma once

#include "hexflux/stepping/settings.hpp"

namespace hexflux {

/// [solver-adapt].
struct AdaptSettings {
    double tolerance = 0;
    double most_points = HUGE_VAL;
    int most_halvings = 0;
    /// A run in time has this order until `start_until`, and a steady one begins with it.
    int start_order = 0;
    double start_until = -HUGE_VAL;
};

const SectionSchema& adapt_schema();
/// Returns nothing without the section.
std::optional<AdaptSettings> read_adapt_settings(Config& config, const Problem& problem,
                                                 const TimeSettings& time);

}  // namespace hexflux
