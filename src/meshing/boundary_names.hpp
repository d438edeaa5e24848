#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// Gives a mesh that was made here the roles that its names stand for: wall-2 is a wall.
/// With those and its reference length, it needs little more than [free-stream].
inline void state_roles_and_length(NodalMesh& mesh, double length) {
    mesh.stated.reference_length = length;
    for (const std::string& name : mesh.groups) {
        const auto role = role_named(name == "farfield" ? "far-field" : split(name, '-')[0]);
        if (role) mesh.stated.roles[name] = *role;
    }
}

}  // namespace hexflux
