#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

struct NamedMesh {
    std::string name;
    NodalMesh mesh;
};

/// One mesh in which these lie side by side, and share no node. Each is a zone of its name, unless
/// it has several zones. Where two have a name in common, each puts its own and a hyphen before it.
NodalMesh joined(std::vector<NamedMesh> meshes);

}  // namespace hexflux
