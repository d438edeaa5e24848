#pragma once

#include "hexflux/core/step_state.hpp"
#include "hexflux/sampling/volume_integrals.hpp"

namespace hexflux {

/// Steers the uniform force that holds a channel's mass flux. The force is what balanced the drag
/// over the last interval, and more to close the gap to the target.
class ChannelForcing final : public StepState {
public:
    ChannelForcing(const SampledFlow& flow, Forcing settings);

    /// The force on unit volume.
    double force() const { return last_ ? last_->force : 0; }
    /// The mean mass flux that renew() last measured.
    double mass_flux() const { return mass_flux_; }

    void restore(double time, const RunState* saved, bool same_equations) override;
    void save(RunState& state) override;
    int renewal_interval() const override { return settings_.interval; }
    void renew(double time, const std::function<double()>& span) override;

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
