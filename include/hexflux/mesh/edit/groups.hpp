#pragma once

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

/// The number of the group that a user names, in any case. "unnamed" gathers the outer faces that
/// are in no group. `option` is the flag that an error names.
int find_group(NodalMesh& mesh, const std::string& name, std::string_view option);

/// Applies each "OLD=NEW", all at once. Groups that end with one name are merged.
void rename_groups(NodalMesh& mesh, const Names& assignments);

/// Given "A,B", makes the groups A and B the two sides of a periodic pair called A.
void make_periodic(NodalMesh& mesh, const std::string& pair);

}  // namespace hexflux
