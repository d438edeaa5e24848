#pragma once

#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// Adds the keys of a shape's section that give its quadrature rule for anti-aliasing.
std::vector<Key> with_anti_alias_keys(std::vector<Key> keys, const Shape& shape, bool on_faces);

/// Reads the anti-aliasing keys. Returns no rule unless it is `used`, and a default after a fault.
std::optional<PointSet> read_anti_alias_rule(Section& section, const Shape& shape, bool on_faces,
                                             int order, bool used);

/// As read_volume_rules(), for an L2 projection.
PerShape<PointSet> read_projection_rules(Section& section, const Problem& problem);

}  // namespace hexflux
