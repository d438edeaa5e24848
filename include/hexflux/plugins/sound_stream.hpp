#pragma once

#include "hexflux/physics/problem.hpp"
#include "hexflux/sampling/sound_paths.hpp"
#include "hexflux/stepping/settings.hpp"

namespace hexflux {

/// The stream that carries a section's sound. What the section leaves out is the far fields' or,
/// without any, that of the other open boundaries. A value that is unclear is a fault.
class SoundStream {
public:
    /// The problem must outlive this.
    SoundStream(Section& section, const Problem& problem, const TimeSettings& time);

    const Medium& medium() const { return medium_; }

    /// The stream's values, and where they are from.
    std::string describe() const;

    /// Throws an InputError if the velocity is that of a nozzle, and not of the air round it.
    /// Collective.
    void require_wide_inflow(const Communicator& comm, const Mesh& mesh) const;

private:
    /// A value that a boundary sets.
    struct Setting {
        std::string boundary;
        std::optional<double> value;  ///< Absent if it varies along the boundary, or never settles.
    };

    std::optional<Setting> setting_of(const BoundaryCondition& condition, const std::string& key,
                                      std::optional<double> scale) const;
    /// Differences far below `scale` count for nothing. By default it is the value's own size.
    std::optional<double> from_boundaries(const std::string& key, std::optional<double> scale);
    double read_state(Section& section, const std::string& key);
    void read_velocity(Section& section);

    const Problem& problem_;
    std::string place_;
    // The span of time over which a boundary's values must have settled.
    double from_;
    double to_;
    std::vector<const BoundaryCondition*> candidates_;
    Names sources_;
    Names doubts_;
    bool is_velocity_given_ = false;
    Medium medium_{};
};

}  // namespace hexflux
