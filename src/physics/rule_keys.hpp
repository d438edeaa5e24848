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

/// The rule for an element of order `to`, in a case whose highest order `from` has `rule`. A
/// product of lines keeps its excess of points, and any other shape takes the default for that
/// order.
PointSet lowered_anti_alias_rule(const PointSet& rule, bool on_faces, int from, int to);

}  // namespace hexflux
