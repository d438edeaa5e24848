#pragma once

#include "hexflux/report/answer_errors.hpp"

namespace hexflux {

/// How a run has ended, if it has not failed. All ranks have the same.
struct Outcome {
    ExitCode code = ExitCode::success;
    Verdict verdict = Verdict::running;  ///< Of a steady run.
    std::int64_t steps = 0;
    /// These two are of a steady run that has converged.
    std::vector<EstimatedFigure> figures = {};
    Path snapshot = {};
};

}  // namespace hexflux
