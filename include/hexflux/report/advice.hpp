#pragma once

#include "hexflux/reference/stable_step.hpp"
#include "hexflux/setup/case.hpp"

namespace hexflux {

/// What is known of the place where a step failed.
struct Symptoms {
    double dt;
    bool unphysical;  ///< Otherwise the error estimate was too large.
    StiffnessEstimator::Estimate stiffness;
    std::optional<int> boundary;  ///< If one is within an element's size.
    double pressure_ratio;        ///< The greatest of the elements' mean pressures, over the least.
    const Shape* shape;
};

/// Likely cures, the likeliest first, each with the INI lines that apply it.
Names advice_for(const Case& setup, const Symptoms& symptoms);

}  // namespace hexflux
