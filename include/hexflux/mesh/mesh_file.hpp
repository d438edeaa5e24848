#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/mesh/formats/readers.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

struct MeshOptions {
    bool split = false;
    std::optional<Names> conditioned = {};  ///< See connect().
    /// A .pyfrm stores its periodic motions, so for such a file these axes must agree with them.
    PeriodicAxes periodic_axes = {};
};

/// Reads and checks the whole of a mesher's file.
NodalMesh read_nodal_mesh(const Path& path, const ReadOptions& options = {});

/// Makes periodic sides that were written with few digits match, as reading and writing do.
void mend_periodic_sides(NodalMesh& mesh);

/// Puts all of a mesh on this rank, with complete links. Does not communicate.
Mesh whole_mesh(NodalMesh nodal, const std::optional<Names>& conditioned = {});

/// Reads each rank's slice of a mesh of any format, in the file's order, with complete links.
Mesh read_mesh(const Communicator& comm, const Path& path, const MeshOptions& options = {});

/// Writes .pyfrm, or Gmsh 2.2 text, as the name ends. Returns the periodic motions that it found.
PeriodicMotions write_mesh(NodalMesh mesh, const Path& path);

}  // namespace hexflux
