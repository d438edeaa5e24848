#pragma once

#include <cstdint>
#include <string>

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/stepping/convergence.hpp"

namespace hexflux {

struct ProgressState {
    double time = 0;
    std::int64_t step = 0;
    double dt = 0;
    double work = 0;  ///< Points times variables times right-hand sides, since this run began.
    const Convergence* convergence = nullptr;  ///< In a steady run.
};

/// A bar or a status line on a terminal. A log gets a plain line for each tenth of the time, or
/// tenfold fall of the residual.
class Progress {
public:
    /// The case spans `start` to `end`, and this run takes it up at `from`.
    Progress(double start, double from, double end);

    void update(const ProgressState& state, bool final = false);

    /// `columns` is 0 for a log's line, which has no bar.
    std::string line(const ProgressState& state, double elapsed, int columns) const;

private:
    double fraction(double time) const;

    double start_;
    double from_;
    double end_;
    bool terminal_;
    Stopwatch watch_;
    double last_shown_ = 0;
    int last_tenth_;
    double least_residual_ = HUGE_VAL;
};

}  // namespace hexflux
