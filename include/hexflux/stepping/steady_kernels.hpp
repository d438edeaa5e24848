#pragma once

#include "hexflux/system/system.hpp"

namespace hexflux {

/// The kernels in kernels/fr/steady.cl. Each works about the accepted state, between steps.
class SteadyKernels {
public:
    explicit SteadyKernels(System& system);

    /// Sets the system's local steps from the estimates that StiffnessKernel has left, each raised
    /// to at least `least`. No step is more than `gain` times the pressure's.
    void choose_steps(double least, double gain);

    /// The root mean square of du/dt times the local steps, as a fraction of the state's scales.
    /// The squares are left in the first row of the system's scratch. Every rank must call it.
    double residual(double time);

    /// Turns an earlier state into the scaled change from it to the accepted one.
    void find_change(Vector& earlier);

private:
    struct Kernels {
        Kernel choose_steps;
        Kernel square_rate;
        Kernel find_change;
    };

    System& system_;
    std::vector<Kernels> kernels_;  // By block.
};

}  // namespace hexflux
