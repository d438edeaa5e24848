#pragma once

#include <deque>
#include <map>

#include "hexflux/block/blocks.hpp"
#include "hexflux/core/step_state.hpp"
#include "hexflux/faces/wave_kernel.hpp"

namespace hexflux {

/// The state of a rank's non-reflecting ends. Each point has the amplitude of the sound wave that
/// enters there, which the device integrates in time; see kernels/fr/boundary_waves.cl. Each end
/// has a few means, which change slowly and so are measured seldom.
class IncomingWaves final : public StepState {
public:
    static bool are_needed(const Problem& problem);

    /// Both arguments must outlive the waves.
    IncomingWaves(Blocks& blocks, std::deque<BoundaryKernels>& boundaries);

    /// An end that the snapshot lacks takes its waves from the traces.
    void restore(double time, const RunState* saved, bool same_equations) override;
    void save(RunState& state) override;
    void prepare(const Stage& stage) override;
    void prepare_rate(double time) override;
    void accept(double time) override;
    void reject(double time) override;
    int renewal_interval() const override { return is_implicit_ ? 1 : 32; }
    /// Measures the means again.
    void renew(double time, const std::function<double()>& span) override;
    void mark() override;
    void rewind() override;

private:
    struct End {
        double time = 0;   // When the means were last measured.
        double drift = 0;  // The transverse terms' mean, over the end and over recent time.
        double excess = 0;
        double sound_speed = 0;
        Vec velocity = {};
    };

    std::map<int, End> measured(double time);
    double relaxation_rate(int boundary) const;
    void upload_settings();
    void launch(const WaveKernel::Launch& launch);

    Blocks& blocks_;
    std::map<int, End> ends_;  // By the boundary's number.
    Buffer settings_;
    std::deque<WaveKernel> kernels_;
    double mesh_length_ = 0;
    double step_start_ = 0;
    double greatest_rate_ = 0;
    bool is_implicit_ = false;
    bool is_within_step_ = false;
};

}  // namespace hexflux
