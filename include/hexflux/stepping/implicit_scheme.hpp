#pragma once

#include <vector>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// An L-stable Runge-Kutta scheme whose first stage is explicit, whose others have one diagonal
/// weight, and whose last is the step's result (an ESDIRK).
struct ImplicitScheme {
    /// Of each stage's du/dt, times the step.
    using Weights = std::vector<double>;

    std::string name;
    int order;
    std::vector<Weights> rows;  ///< The Butcher table, with its diagonal.
    Weights embedded;           ///< Of one order less, and bounded however stiff the flow.

    int stages() const { return static_cast<int>(rows.size()); }
    double diagonal() const { return rows.back().back(); }
    /// As a fraction of the step.
    double time_of(int stage) const;
    /// A stage's state, foretold from the states of the three earlier ones that are nearest in
    /// time.
    Weights guess_at(int stage) const;
    Weights error_weights() const;
};

const std::vector<ImplicitScheme>& implicit_schemes();

}  // namespace hexflux
