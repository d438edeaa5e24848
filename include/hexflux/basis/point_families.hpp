#pragma once

#include "hexflux/basis/point_set.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

// The families of points, by the names that INI files give them.

/// The highest order on triangles, tetrahedra, prisms and pyramids.
inline constexpr int kHighestDenseOrder = 6;

/// The families whose rules are computed are offered up to this degree.
inline constexpr int kHighestRuleDegree = 41;

/// The family of PointSet::collapsed_gauss(), whose rules are not symmetric.
inline constexpr std::string_view kCollapsedGauss = "collapsed-gauss";

/// The families of solution points or flux points on a shape. The first is the default.
Names nodal_families(const Shape& shape);

/// A family's points of one order, in the order that snapshots have, with the integrals of their
/// Lagrange functions as weights. Results are cached thread-safely. Throws an InputError if there
/// are no such points.
const PointSet& nodal_points(const Shape& shape, std::string_view family, int order);

/// The families of quadrature rules on a shape. The first is the default.
Names rule_families(const Shape& shape);

struct RuleSize {
    int points;
    int degree;
};

/// The sizes of the family's rules, smallest first, or none if the shape lacks that family.
std::vector<RuleSize> rule_sizes(const Shape& shape, std::string_view family);

/// The family's smallest rule that is exact to this degree, or nothing if it has none.
std::optional<PointSet> rule_of_degree(const Shape& shape, std::string_view family, int degree);

/// The family's rule with this number of points, or nothing if it has none.
std::optional<PointSet> rule_of_size(const Shape& shape, std::string_view family, int points);

}  // namespace hexflux
