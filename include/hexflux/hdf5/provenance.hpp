#pragma once

#include "hexflux/hdf5/file.hpp"

namespace hexflux::h5 {

/// Writes the entries common to meshes and snapshots. `format` is our version number of the layout.
void write_provenance(File& file, const std::string& mesh_uuid, std::int64_t format);

/// Refuses a file whose format is newer than this release can read.
void require_known_format(const File& file, const std::string& shown, std::int64_t newest_format);

}  // namespace hexflux::h5
