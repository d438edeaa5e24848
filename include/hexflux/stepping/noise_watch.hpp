#pragma once

#include <map>

#include "hexflux/stepping/noise_control.hpp"
#include "hexflux/stepping/settings.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// An embedded error estimate from the states after two of a scheme's stages. The step's change,
/// less those two stages' changes times `weights`, is of third order in the step. So it is far
/// below the changes themselves in a flow that the step resolves, and at least `least_ratio` of
/// them in any mode that the step amplifies.
struct NoiseEstimate {
    explicit NoiseEstimate(const Scheme& scheme);

    std::array<int, 2> stages = {};
    std::array<double, 2> weights = {};
    double least_ratio = 0;
};

/// Finds the noise in each step or, with several levels, in each level's last step of a cycle; see
/// kernels/fr/watch.cl.
class NoiseWatch {
public:
    /// The watch overwrites `kept` during steps.
    NoiseWatch(System& system, Vector& kept, const TimeSettings& settings);

    /// Follows each stage of a step, or tick of a cycle; they are counted from 0.
    void after_stage(int number);
    /// After the last stage: the greatest estimate on each level, at points where the noise is as
    /// fast as the flow's own motion. It waits for the device, and every rank must call it.
    Noise noise();

private:
    struct Part {
        Kernel keep;
        Kernel find;
    };
    /// The state of a level that is kept after some stage.
    struct Tap {
        int level;
        int moment;
    };

    System& system_;
    Vector& kept_;
    NoiseEstimate estimate_;
    std::multimap<int, Tap> taps_;
    int first_whole_level_ = 0;  // From this one on, a level takes one step in a cycle.
    std::vector<Part> parts_;    // By block.
    Buffer found_;
};

}  // namespace hexflux
