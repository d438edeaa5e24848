#pragma once

#include <cmath>

#include "hexflux/report/answer.hpp"

namespace hexflux {

struct EstimatedFigure {
    std::string name;
    double value;
    /// Its change in the last step of a steady run, or the sampling interval of a mean in time.
    double noise = 0;
    double error = NAN;  ///< Of the discretisation, where there is an estimate.
};

/// The figures of a steady run that has converged, with the errors that its lower order suggests.
/// Collective.
std::vector<EstimatedFigure> with_errors(const Case& setup, const Answer& answer,
                                         Integrator& integrator);

/// Such as "cl 1.0916 +- 0.0021, cd 0.012286 +- 0.00011".
std::string describe(const std::vector<EstimatedFigure>& figures);

/// Gives those errors in a run's summary, or says that there are none.
void print_errors(const std::vector<EstimatedFigure>& figures);

}  // namespace hexflux
