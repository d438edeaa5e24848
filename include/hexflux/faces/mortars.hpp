#pragma once

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/block/blocks.hpp"

namespace hexflux {

/// A lumped mass overweighs the highest modes. This scales them, so that the true norm of the
/// result is the lumped norm of what it was given.
Matrix to_true_norm(const NodalBasis& basis);

/// Appends a matrix by columns, with zeros up to this many rows and columns.
void append_columns(std::vector<double>& values, const Matrix& matrix, int rows, int columns);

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
