#pragma once

#include "hexflux/reference/stable_step.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// The greatest of StiffnessEstimator's estimates for the accepted state, found on the device.
class StiffnessKernel {
public:
    explicit StiffnessKernel(System& system);

    // These are for between steps, and are collective. Diffusion counts `diffusion_weight` times.
    double greatest(double time) { return std::ranges::max(of_levels(time, 1)); }
    std::vector<double> of_levels(double time, double diffusion_weight);
    /// In each of this rank's elements.
    std::vector<double> of_elements(double time, double diffusion_weight);

private:
    /// Leaves the estimates in the first row of `work`.
    void evaluate(double time, double diffusion_weight);

    System& system_;
    LineRadii radii_;
    bool uses_position_;
    Buffer tables_;
    std::optional<Kernel> elements_;
    std::optional<Kernel> boundaries_;
};

}  // namespace hexflux
