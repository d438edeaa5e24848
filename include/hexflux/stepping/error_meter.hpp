#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// Measures changes of the state in units of a step's tolerance. Its construction does not
/// communicate, and every rank must call the rest.
class ErrorMeter {
public:
    /// A `norm` with no absolute part holds each variable to the fraction `tolerance` of
    /// flow_scales().
    ErrorMeter(System& system, const ErrorNorm& norm, double tolerance);

    /// Takes the tolerances from the accepted state. `scales` are those of Newton's changes.
    void follow(const std::vector<double>& scales);
    double size_of(const Vector& difference) { return measure(difference, false); }
    double size_of_scaled(const Vector& change) { return measure(change, true); }
    /// For each point, the square of the last measurement, in the first row.
    const Vector& squares() const { return squares_; }

private:
    double measure(const Vector& values, bool is_scaled);

    System& system_;
    ErrorNorm norm_;
    double tolerance_;
    Buffer sizes_;
    Vector squares_;
    std::vector<Kernel> kernels_;  // By block.
};

}  // namespace hexflux
