#pragma once

#include "hexflux/solver/solver.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

/// Measures the spectral radius of the right-hand side about the accepted state, from how noise
/// grows as it is applied again and again. The solver needs its `stash` register.
class PowerIteration {
public:
    explicit PowerIteration(Solver& solver);

    /// Between steps, of which it leaves no trace. `disturbance` is the noise's size, as a share of
    /// each variable's scale. Not finite if the noise makes the state unphysical. Collective.
    double spectral_radius(double time, double disturbance = kDisturbance);

private:
    void launch(Kernel& kernel, int registers_moved);

    Solver& solver_;
    Buffer seeds_;
    Program program_;
    Kernel disturb_;
    Kernel respond_;
};

}  // namespace hexflux
