#pragma once

#include <algorithm>

#include "hexflux/reference/stable_step.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// The greatest of StiffnessEstimator's estimates for the accepted state, found on the device.
class StiffnessKernel {
public:
    explicit StiffnessKernel(System& system);

    /// How many times two of the terms count.
    struct Weights {
        double diffusion = 1;
        double reactions = kReactionMargin;
    };

    // These are for between steps, and every rank must call them. They leave each point's estimate
    // in the first row of the system's scratch.
    double greatest(double time) { return std::ranges::max(of_levels(time, {})); }
    std::vector<double> of_levels(double time, Weights weights);
    /// The greatest estimate in each of this rank's elements.
    std::vector<double> of_elements(double time, Weights weights);

private:
    void evaluate(double time, Weights weights);

    System& system_;
    std::vector<LineRadii> radii_;  // By block.
    bool uses_position_;
    Buffer tables_;
    std::vector<std::pair<Block*, Kernel>> elements_;
    std::vector<std::pair<BoundaryKernels*, Kernel>> boundaries_;
};

}  // namespace hexflux
