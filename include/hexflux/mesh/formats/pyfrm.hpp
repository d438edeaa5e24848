#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Each rank reads only its own slice. The links lack orientations.
Mesh read_pyfrm(const Communicator& comm, const Path& path);

/// Whether a mesh is of PyFR 1 or 2.0, which store each partition's elements apart.
bool is_early_pyfrm(const h5::File& file);

/// Reads the whole of a mesh of PyFR 1 or 2.0. The links lack orientations.
Mesh read_early_pyfrm(const h5::File& file, const std::string& shown);

void write_pyfrm(const NodalMesh& mesh, const Connectivity& connectivity, const std::string& uuid,
                 const Path& path);

}  // namespace hexflux
