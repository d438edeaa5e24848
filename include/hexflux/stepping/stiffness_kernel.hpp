#pragma once

#include "hexflux/reference/stable_step.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// The greatest of StiffnessEstimator's estimates for the accepted state, found on the device.
class StiffnessKernel {
public:
    explicit StiffnessKernel(System& system);

    /// Between steps. Collective.
    double greatest(double time);

private:
    System& system_;
    bool uses_position_;
    Buffer tables_;
    std::optional<Kernel> elements_;
    std::optional<Kernel> boundaries_;
};

}  // namespace hexflux
