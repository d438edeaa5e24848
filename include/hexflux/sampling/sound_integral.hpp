#pragma once

#include "hexflux/sampling/probes.hpp"
#include "hexflux/sampling/sound_paths.hpp"

namespace hexflux {

/// The Ffowcs Williams-Hawkings integral at the observers' times; see
/// kernels/sampling/far_field.cl. Samples may come at any times. The sources are interpolated from
/// them, one interval at a time.
class SoundIntegral {
public:
    /// The samples that each point keeps, for a quintic in time.
    static constexpr int kKept = 6;

    /// The sources and the paths must outlive this.
    SoundIntegral(const SampledFlow& flow, const std::vector<SoundSource>& sources,
                  const SoundPaths& paths);

    /// Takes an observer's number, a time, and the observer's channels at that time.
    using Heard = std::function<void(size_t, double, std::span<const double>)>;

    /// Samples the accepted state, and gives `heard` the times that are now complete. Collective.
    void sample(double time, const Heard& heard);
    std::optional<double> last_time() const;
    /// Whether every observer has had a complete time.
    bool has_reached_all() const { return next_interval_ - first_interval_ >= paths_.window; }

    /// Appends all that restore() needs, in a form that suits any ranks. Collective.
    void save(std::vector<double>& record) const;
    /// Returns false, and changes nothing, if the record does not fit. Collective.
    bool restore(std::span<const double> record);

private:
    double time_of(std::int64_t sample) const { return times_[sample % kKept]; }
    double key_of(size_t source) const {
        return static_cast<double>(blocks_.mesh.indices[sources_[source].place.element]);
    }
    void add_interval();
    void pass_on_first_bins(const Heard& heard);

    Blocks& blocks_;
    const std::vector<SoundSource>& sources_;
    const SoundPaths& paths_;
    int chunks_;
    Probes probes_;
    Program program_;
    Kernel take_;
    Kernel fit_;
    Kernel propagate_;
    Kernel add_chunks_;
    Buffer medium_;
    Buffer points_;
    Buffer observers_;
    Buffer history_;
    Buffer weights_;
    Buffer polynomials_;
    Buffer bins_;
    Buffer totals_;

    std::int64_t samples_ = 0;
    std::array<double, kKept> times_{};
    std::int64_t first_interval_ = 0;
    std::int64_t next_interval_ = 0;
    std::vector<std::int64_t>
        pending_;  // By time from the next interval's soonest, channel, observer.
};

}  // namespace hexflux
