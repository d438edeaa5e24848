#pragma once

#include "zone.hpp"

namespace hexflux::cgns {

/// A Periodic_t: a rotation about a centre, and then a translation.
struct Periodicity {
    Vec centre;
    Vec angles;
    Vec translation;
    bool is_in_degrees = false;

    /// Returns 1 if the other is the same, -1 if it is the reverse, and otherwise 0.
    int compare(const Periodicity& other) const;
    /// Returns the rotation, given the two sides' centres, or nothing if the motion is all zeros.
    std::optional<Motion> turn(const PointPair& centres) const;
};

/// A GridConnectivity1to1_t or a GridConnectivity_t.
struct Connection {
    std::string name;
    const Zone* zone;
    bool is_one_to_one;
    std::array<Selection, 2> sides;  ///< The second is the donor's, and may be empty.
    std::optional<Periodicity> periodicity;
};

/// Refuses overset grids.
std::vector<Connection> read_connections(const Node& base, const Zones& zones,
                                         const std::string& file);

}  // namespace hexflux::cgns
