#pragma once

#include "hexflux/signals/even_record.hpp"

namespace hexflux {

/// A signal after its transient.
struct Settled {
    double from;
    double mean;
    double half_width;  ///< Of the mean's 95% confidence interval.
};

inline constexpr size_t kFewestRowsToSettle = 32;

/// Returns nothing if the transient takes more than three quarters of the record. The signal needs
/// kFewestRowsToSettle.
std::optional<Settled> settling_of(const Signal& whole);

}  // namespace hexflux
