#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Seconds, on this rank.
struct RunTimes {
    double start_up = 0;
    double stepping = 0;  ///< With the plugins, but not the snapshots.
    double plugins = 0;
    double snapshots = 0;
    double layouts = 0;  ///< The part of the stepping that went on new orders and levels.
    double values = 0;   ///< How many were evaluated meanwhile, on all ranks.
};

/// The mesh, the equations and the schemes.
void print_case(const Case& setup);

/// Each rank's device, elements and memory. This and the rest are collective.
void print_ranks(const Blocks& blocks);

/// `first` and `last` are this run's two ends.
void print_summary(const Case& setup, System& system, const RunStatus& first, const RunStatus& last,
                   const RunTimes& times);

/// What each rank's device did since `before`.
void print_profile(System& system, const Profile& before, const RunTimes& times);

}  // namespace hexflux
