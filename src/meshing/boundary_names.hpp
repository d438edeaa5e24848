#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Gives a mesh that was made here the roles that its names stand for: wall-2 is a wall.
inline void state_roles(NodalMesh& mesh) {
    for (const std::string& name : mesh.groups) {
        const auto role = role_named(name == "farfield" ? "far-field" : split(name, '-')[0]);
        if (role) mesh.stated.roles[name] = *role;
    }
}

}  // namespace hexflux
