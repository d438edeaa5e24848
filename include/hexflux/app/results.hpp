#pragma once

#include "hexflux/app/case.hpp"

namespace hexflux {

// The files that a case leaves. None of these communicates.

/// Makes the output folders, and throws an IoError if one cannot be written.
void require_output_folders(const Case& setup);

/// Those of its writers, and its checkpoint.
std::vector<Path> existing_snapshots(const Case& setup);

/// Moves aside the snapshots that are not of this run's past: all of them, or those later than the
/// time that it restarts from. Removes what a killed run left half written.
void clear_the_way(const Case& setup, std::optional<double> restart_time, const Path& restart_file,
                   Backups& backups);

}  // namespace hexflux
