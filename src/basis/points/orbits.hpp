#pragma once

#include <array>
#include <span>
#include <string_view>

#include "hexflux/basis/point_set.hpp"

namespace hexflux {

/// The images of one point under a shape's symmetries, which all have one weight.
struct Orbit {
    int degree;  ///< The degree of the rule to which the orbit belongs.
    /// The point's barycentric coordinates, as letters. `values` has a value for each letter from
    /// 'a' on, except the last letter, which makes the sum 1. A prism has the triangle's pattern,
    /// and z as its third value. A pyramid has no pattern, and its values are x, y and z.
    std::string_view pattern;
    double weight;
    std::array<double, 3> values;
};

/// A family of symmetric rules, in order of degree.
using OrbitTable = std::span<const Orbit>;

/// The points of the orbits of this degree, with their weights.
PointSet expand_orbits(const Shape& shape, OrbitTable table, int degree);

OrbitTable williams_shunn_orbits();
OrbitTable shunn_ham_orbits();
/// For triangles, tetrahedra, prisms and pyramids.
OrbitTable witherden_vincent_orbits(const Shape& shape);

}  // namespace hexflux
