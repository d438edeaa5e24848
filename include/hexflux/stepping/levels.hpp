#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/stepping/level_sizes.hpp"
#include "hexflux/stepping/stage_cost.hpp"

namespace hexflux {

/// Between levels, diffusion is stable only up to about 0.8 of the step that waves allow. So in
/// multirate stepping its spectral radius counts this much more.
inline constexpr double kDiffusionAcrossLevels = 1.22;

/// What the choice of levels depends on, besides the stiffness. None of it depends on the ranks.
struct LevelRule {
    int most_levels = 1;
    std::array<double, 2> cfl = {};  ///< For one level, and for several.
    /// Outputs must be landed on, so a cycle has to be short beside the time between them.
    double longest_cycle = HUGE_VAL;
    int order = 1;
    StageCost stage = {};
    bool on_gpu = true;
    /// The user gave the finest step, so it cannot be shortened to move elements up a level.
    bool fixed_step = false;
    /// Pairs of boundaries whose elements must all step together, as at sliding faces.
    std::vector<std::array<int, 2>> interfaces = {};

    /// The finest level's step, if `stiffness` sets it.
    double step(int levels, double stiffness) const;

    /// The cost of the finest level's step under a controller. A single level has rk45's stages.
    double step_cost(const LevelSizes& sizes, size_t single_rate_stages = 5) const;

    /// The work in a unit of time, in StageCost's unit. `sizes`
    /// are the levels', and `stiffness` sets the finest one's step.
    double cost(const LevelSizes& sizes, double stiffness) const;
};

/// Each element's level. Level l takes 2^l times the finest step, and neighbours differ by at
/// most 1.
struct Levels {
    std::vector<std::int8_t> of_elements = {};
    LevelSizes sizes = {};
    double stiffness = 0;  ///< The spectral radius that sets the finest level's step.
    double cost = 0;
    double gain = 1;  ///< Over rk45 under the cfl controller.
};

/// The cheapest levels, from the spectral radius in each of this rank's elements and, for a single
/// level, in the whole mesh. Collective.
Levels choose_levels(const Communicator& comm, const Mesh& mesh, const LevelRule& rule,
                     const std::vector<double>& stiffness, double single_rate_stiffness);

/// The greatest of the elements' values on each of `count` levels. No `levels` means one.
/// Collective.
std::vector<double> maxima_by_level(const Communicator& comm, const std::vector<double>& values,
                                    const std::vector<std::int8_t>& levels, size_t count);

/// `levels` are those of this rank's elements. Collective.
LevelSizes level_sizes(const Communicator& comm, const Mesh& mesh, int order,
                       const std::vector<std::int8_t>& levels);

}  // namespace hexflux
