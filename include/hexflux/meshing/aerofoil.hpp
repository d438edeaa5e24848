#pragma once

#include "hexflux/meshing/mesh_sizes.hpp"

namespace hexflux {

struct AerofoilOptions {
    /// Files of coordinates, STEP files of curves, or names such as naca4412.
    Names shapes;
    MeshSizes sizes;
    bool sharp = false;            ///< Continues a NACA section to a sharp trailing edge.
    std::optional<double> length;  ///< The reference chord.
    std::optional<double> far;     ///< In chords.
    std::optional<double> pitch;   ///< A cascade's, along y.
    std::optional<double> span;
};

/// A curved mesh round the sections, for a stream along x. Reports what it understood.
NodalMesh mesh_aerofoil(const AerofoilOptions& options);

}  // namespace hexflux
