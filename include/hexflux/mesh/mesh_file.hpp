#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/mesh/connectivity.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

struct MeshOptions {
    bool split = false;
    Names preferred_boundaries = {};  ///< See connect().
};

/// A Gmsh file's mesh, whole and checked.
NodalMesh read_nodal_mesh(const Path& path, bool split);

/// Identifies a mesh by its elements' shapes, order and neighbours. Boundaries may be renamed.
std::string mesh_uuid(const NodalMesh& mesh, const Connectivity& connectivity);

/// A whole mesh in the form that ranks hold, without orientations.
Mesh to_mesh(const NodalMesh& nodal, Connectivity connectivity);

/// Deals out the root's whole mesh in Slices. Other ranks pass an empty one.
Mesh deal_slices(const Communicator& comm, Mesh whole);

/// Each rank's slice of a Gmsh or .pyfrm file, in the file's order, with complete links.
Mesh read_mesh(const Communicator& comm, const Path& path, const MeshOptions& options = {});

/// Writes .pyfrm, or Gmsh 2.2 text, as the name ends.
void write_mesh(const NodalMesh& mesh, const Path& path);

}  // namespace hexflux
