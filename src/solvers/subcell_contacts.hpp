#pragma once

#include "hexflux/basis/point_set.hpp"
#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// Where two subcells touch across a face, by their flux points on this side and beyond.
struct Contact {
    int own;
    int beyond;
    double share;  ///< Of the own point's area.
};

/// In the order of the own points, and the greatest shares first. Across a mortar both sides find
/// the same pairs and areas, without which the sweeps diverge in long steps.
std::vector<Contact> contacts_between(const PointSet& own, const PointSet& beyond,
                                      const FaceLink& link);

}  // namespace hexflux
