#pragma once

#include <vector>

#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// The points round one section, in either sense. A blunt trailing edge may be left open.
struct Outline {
    std::string source;
    std::vector<Vec> points;
};

/// The sections in a file of coordinates or a STEP file, or the one that has this NACA name.
std::vector<Outline> read_outlines(const std::string& shape, bool sharp);

/// Returns nothing unless the name is like naca4412 or naca23012.
std::optional<Outline> naca_outline(const std::string& name, bool sharp);

}  // namespace hexflux
