#pragma once

#include <complex>
#include <vector>

#include "hexflux/core/stage.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// An explicit Runge-Kutta scheme, as a table of stages over the solver's registers.
struct Scheme {
    std::string name;
    int order = 1;
    bool estimates_error = false;
    /// Their times are fractions of the step, and their `dt` is unset.
    std::vector<Stage> stages = {};
    /// Its region of stability is like a disc, about the point that is this fraction of the way
    /// to the disc's far edge.
    double centre = 0.35;

    bool uses_sum() const { return stages.size() > 1; }

    /// Whether some stage after the first does not start from `sum`.
    bool blends() const;

    /// Whether `sum` adds up the stages' rates, and is not just a copy of the state.
    bool sums_rates() const;

    /// What one step of unit length makes of 1, under u' = z u.
    std::complex<double> amplification(std::complex<double> z) const;

    /// The change from 1 after each stage of such a step.
    std::vector<std::complex<double>> stage_changes(std::complex<double> z) const;

    /// How far the region of stability reaches along the negative real axis.
    double stability_limit() const;

    /// The longest step, up to that limit, that is stable for all of these eigenvalues.
    double longest_step(const std::vector<std::complex<double>>& spectrum) const;
};

const std::vector<Scheme>& schemes();

/// The first scheme when there is no such name.
const Scheme& scheme_named(std::string_view name);

}  // namespace hexflux
