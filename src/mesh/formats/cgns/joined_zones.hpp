#pragma once

#include "conditions.hpp"
#include "connections.hpp"

namespace hexflux::cgns {

/// Zones that each have their own points, and what their file says of their faces.
struct ZonedMesh {
    FileCells cells;
    Zones zones = {};
    std::vector<Connection> connections = {};
    std::vector<Condition> conditions = {};
    /// Names for those of these faces that are left outside, with no condition.
    std::vector<std::pair<std::string, std::vector<Corners>>> default_names = {};
};

/// Joins the zones that meet, and names their faces.
FileCells join_zones(ZonedMesh mesh);

}  // namespace hexflux::cgns
