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
    /// The spectrum is measured from the `centre` of a Scheme's disc, which leaves a real
    /// eigenvalue as it is.
    PowerIteration(System& system, Vector& workspace, double centre);

    /// From now on, each of the rank's elements counts its du/dt this many times.
    void weigh(const std::vector<double>& weights);

    /// Between steps, of which it leaves no trace. Growth that does not last counts only up to the
    /// `estimated` radii. `levels` are those of the rank's elements, and need not be the mesh's.
    /// `disturbance` is the noise's size, as a fraction of each variable's scale. Not finite if the
    /// noise makes the state unphysical. Collective.
    std::vector<double> spectral_radii(double time, const std::vector<std::int8_t>& levels,
                                       const std::vector<double>& estimated,
                                       double disturbance = kDisturbance);

    /// The same for each of this rank's elements. Each element's noise is kept at one size, so if
    /// each took a step in proportion to its result, all would be at their limits together.
    std::vector<double> radii_of_elements(double time);

private:
    /// Turns the size of each element's noise into that of each patch, which is a set of elements
    /// whose noise is scaled together.
    using Gather = std::function<std::vector<double>(std::vector<double>)>;

    /// Returns each patch's radius.
    std::vector<double> iterate(double time, const std::vector<int>& patches, const Gather& gather,
                                const std::vector<double>& estimated, double disturbance,
                                int spans);

    struct Part {
        Buffer seeds;
        Kernel disturb;
        Kernel respond;
    };

    System& system_;
    double centre_;
    Vector& disturbed_;
    std::vector<Part> parts_;  // By block.
    Buffer sizes_;
    Buffer shifts_;
    Buffer weights_;
};

}  // namespace hexflux
