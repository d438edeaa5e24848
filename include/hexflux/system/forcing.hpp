#pragma once

#include "hexflux/core/run_state.hpp"
#include "hexflux/sampling/volume_integrals.hpp"

namespace hexflux {

/// Steers the uniform force that holds a channel's mass flux. The force is what balanced the drag
/// over the last interval, and more to close the gap to the target.
class ChannelForcing {
public:
    ChannelForcing(const SampledFlow& flow, Forcing settings);

    /// On unit volume.
    double force() const { return last_ ? last_->force : 0; }
    /// As steer() last found it.
    double mass_flux() const { return mass_flux_; }

    /// `interval` is the time that is expected to pass before the next call. Collective.
    void steer(double time, double interval);

    void save(RunState& state) const;
    void restore(const RunState& state);

private:
    struct Measurement {
        double time;
        double mass_flux;
        double force = 0;
    };

    Forcing settings_;
    VolumeIntegrals momentum_integral_;
    std::optional<VolumeIntegrals> volume_integral_;  // Until its first use, which is collective.
    double volume_ = 0;
    double mass_flux_ = 0;
    std::optional<Measurement> last_;
};

}  // namespace hexflux
