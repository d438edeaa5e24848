#pragma once

#include "hexflux/signals/history.hpp"

namespace hexflux {

// A gap is a notable part of a record with no rows, as a job without the plugin leaves. Nothing is
// known of the signal there, so it is left out, and not interpolated. The signals' x must increase.

/// The rows that follow a gap.
std::vector<size_t> gaps_in(const Signal& signal);

/// The stretches between the gaps that have kFewestSamples rows or more. If the signal has so
/// many, there is at least one.
std::vector<Signal> unbroken_parts(const Signal& signal);
Signal longest_part(const Signal& signal);

}  // namespace hexflux
