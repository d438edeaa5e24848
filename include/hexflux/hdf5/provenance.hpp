#pragma once

#include "hexflux/hdf5/file.hpp"

namespace hexflux::h5 {

/// Writes what meshes and snapshots both start with. `format` is our own version of the layout.
void write_provenance(File& file, const std::string& mesh_uuid, std::int64_t format);

/// Refuses a file from a later PyFR or a later hexflux.
void require_known_format(const File& file, const std::string& shown, std::int64_t newest_format);

}  // namespace hexflux::h5
