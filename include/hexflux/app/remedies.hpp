#pragma once

#include "hexflux/app/case.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

/// What is known of the place where a step failed.
struct Symptoms {
    double dt;
    bool unphysical;  ///< Otherwise the error estimate was too large.
    StiffnessEstimator::Estimate stiffness;
    std::optional<int> boundary;  ///< If one is within an element's size.
    double pressure_ratio;        ///< Of the greatest mean in any element to the least.
};

/// The likeliest first, with the INI lines that apply it.
Names remedies(const Case& setup, const Symptoms& symptoms);

}  // namespace hexflux
