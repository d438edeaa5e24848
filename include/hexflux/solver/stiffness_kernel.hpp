#pragma once

#include "hexflux/solver/solver.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

/// The greatest of StiffnessEstimator's estimates for the accepted state, found on the device.
class StiffnessKernel {
public:
    explicit StiffnessKernel(Solver& solver);

    /// Between steps. Collective.
    double greatest(double time);

private:
    Solver& solver_;
    bool uses_position_;
    Buffer tables_;
    std::optional<Kernel> elements_;
    std::optional<Kernel> boundaries_;
};

}  // namespace hexflux
