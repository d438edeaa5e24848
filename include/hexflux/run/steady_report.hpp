#pragma once

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/run/case.hpp"
#include "hexflux/stepping/steady.hpp"

namespace hexflux {

/// A status line on a terminal, and in a log a line for each tenfold fall of the residual.
class SteadyProgress {
public:
    explicit SteadyProgress(double tolerance) : tolerance_(tolerance) {}

    void update(const Convergence& convergence, bool final = false);

private:
    double tolerance_;
    Stopwatch watch_;
    double last_shown_ = 0;
    double least_shown_ = HUGE_VAL;
};

/// How a steady case is to be solved, in a line.
std::string describe_steady(const Case& setup);

/// These two say why a run has ended and, if it has not converged, where and what may help.
/// Collective.
void print_verdict(const Communicator& comm, const Case& setup, SteadyIntegrator& integrator);
std::string explain_divergence(const Communicator& comm, const Case& setup,
                               SteadyIntegrator& integrator);

}  // namespace hexflux
