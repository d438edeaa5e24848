#pragma once

#include "size_field.hpp"
#include "triangulation.hpp"

namespace hexflux {

using LooseTriangles = std::vector<std::array<Vec, 3>>;

/// Triangles on the six sides of a box, in the order x low, x high, y low and so on. They close
/// the space outside a surface whose open edges all lie in those sides, or else the space inside.
std::array<LooseTriangles, 6> box_sides(const Bounds& box, const Triangulation& body, bool inside,
                                        const SizeField& sizes, const std::string& file);

}  // namespace hexflux
