#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace hexflux {

/// A figure, as one discretisation gives it.
struct Approximation {
    double value;
    int order;
    /// The elements along a line: their number to the power of 1/dims.
    double fineness = 1;
    /// How far the value may be from that discretisation's own, by iteration or by sampling.
    double noise = 0;
};

/// How the last values of a figure behave, which decides the rule for its error.
enum class Trend { two_values, converging, oscillating, within_noise, not_converging };

/// Says in a few words what an estimate rests on.
std::string_view basis_of(Trend trend);

struct ErrorEstimate {
    /// For each value, the half-width of an interval about it that should hold the limit.
    std::vector<double> errors;
    Trend trend;
};

/// The discretisation errors of values at rising orders on one mesh, or on finer meshes at one
/// order; see docs/guides/studies.md. Returns nothing for fewer than two values. `has_kinks` says
/// that the flow is known not to be smooth, however fast its figures seem to converge.
std::optional<ErrorEstimate> estimate_errors(std::span<const Approximation> values,
                                             bool has_kinks = false);

}  // namespace hexflux
