#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Each rank reads only its own slice. The links lack orientations.
Mesh read_pyfrm(const Communicator& comm, const Path& path);

void write_pyfrm(const NodalMesh& mesh, const Connectivity& connectivity, const std::string& uuid,
                 const Path& path);

}  // namespace hexflux
