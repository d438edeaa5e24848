#pragma once

#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// A volume group of a mesh, which may turn in a frame of its own.
struct Zone {
    std::string name;
    Names boundaries = {};  ///< Those with a face on it.
    /// Zones that share faces are one row, which goes by the number of its first zone.
    int row = 0;
    /// How many copies of its row fill the circle, and about what. It is 1 unless that is a sector.
    double sectors = 1;
    Vec axis = {0, 0, 1};
    Vec origin = {};
};

}  // namespace hexflux
