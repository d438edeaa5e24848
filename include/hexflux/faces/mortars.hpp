#pragma once

#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// What the rank's mortars need on the device; see kernels/fr/mortars.cl.
struct MortarTables {
    struct Entry {
        int own_points;  ///< The lengths of the two slots' rows.
        int lent_points;
        int matrices = -1;  ///< Where they start in `values`. Only a mortar has them.
        int mismatch = -1;  ///< Likewise, for a mortar whose two sides differ in their areas.
    };

    MortarTables() = default;
    /// Collective.
    explicit MortarTables(Blocks& blocks);

    std::vector<Entry> entries;  ///< One for each of Slots::joints.
    std::vector<double> values;
};

}  // namespace hexflux
