#pragma once

#include "hexflux/faces/boundary_slots.hpp"
#include "hexflux/reference/interface_surface.hpp"

namespace hexflux {

/// What the kernels of a sliding or frozen interface know of its faces; see
/// kernels/fr/interface_pieces.cl.
struct InterfaceTables {
    InterfaceTables(const InterfaceSurface& surface, const Problem& problem,
                    const BoundarySlots& own);

    int modes;
    double pitch;
    bool has_flat_chart = false;
    std::vector<std::int32_t> face_table;
    std::vector<std::int32_t> own_table;
    std::vector<double> geometry;
    std::vector<std::int32_t> candidates;
    std::vector<double> offsets;
    std::vector<double> matrices;
    std::vector<std::int32_t> owners;  ///< Of each piece that there is room for.
    std::vector<double> rims;
};

}  // namespace hexflux
