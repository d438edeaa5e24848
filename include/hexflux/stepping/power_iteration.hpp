#pragma once

#include "hexflux/reference/stable_step.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// Measures the spectral radius of the right-hand side about the accepted state, on each level,
/// from how noise grows as it is applied again and again. An eigenvalue off the real axis counts
/// for more, since the schemes reach less far there.
class PowerIteration {
public:
    /// A measurement overwrites `workspace` between steps.
    PowerIteration(System& system, Vector& workspace);

    /// Between steps, of which it leaves no trace. Growth that does not last counts only up to the
    /// `estimated` radii. `disturbance` is the noise's size, as a fraction
    /// of each variable's scale. Not finite if the noise makes the state unphysical. Collective.
    std::vector<double> spectral_radii(double time, const std::vector<double>& estimated,
                                       double disturbance = kDisturbance);

private:
    struct Part {
        Buffer seeds;
        Kernel disturb;
        Kernel respond;
    };

    System& system_;
    Vector& disturbed_;
    std::vector<Part> parts_;  // By block.
    Buffer sizes_;
    Buffer shifts_;
};

}  // namespace hexflux
