#pragma once

#include "hexflux/mesh/connectivity.hpp"

namespace hexflux {

/// The mesh as a Gmsh 2.2 text file, which PyFR reads too.
std::string gmsh_text(const NodalMesh& mesh, const Connectivity& connectivity);

}  // namespace hexflux
