#pragma once

#include "hexflux/mesh/boundary_role.hpp"
#include "zone.hpp"

namespace hexflux::cgns {

/// A BC_t.
struct Condition {
    std::string name;  ///< The boundary's name, in lower case.
    const Zone* zone;
    /// Whether its type is one that bounds a flow, unlike those that may just mark a surface.
    bool is_physical;
    bool is_degenerate;  ///< Whether it is stated to be a line or a point.
    bool is_misplaced;   ///< Whether its range is outside its zone.
    Selection selection;
    std::optional<BoundaryRole> role;
};

std::vector<Condition> read_conditions(const Node& base, const Zones& zones);

}  // namespace hexflux::cgns
