#pragma once

#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// Along each of an element's reference axes, how often its cross-section is halved.
using SectionHalvings = std::array<int, 3>;

/// Where faces hang, the cross-sections in one column of an extruded mesh differ in size. This
/// finds the fewest halvings that make them alike. `kept` has a bit for each reference axis of each
/// element that lies in its cross-section. The mesh must be whole.
std::vector<SectionHalvings> section_halvings(const Mesh& mesh, const std::vector<unsigned>& kept);

/// The reference axis of a shape along which a direction mostly lies.
int nearest_axis(const Vec& direction);

}  // namespace hexflux
