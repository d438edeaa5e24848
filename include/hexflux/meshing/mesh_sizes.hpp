#pragma once

#include <optional>

#include "hexflux/meshing/wall_layers.hpp"

namespace hexflux {

/// What the user asks of a mesh that is made from a shape.
struct MeshSizes {
    static constexpr int kUsualFineness = 3;

    std::optional<double> reynolds;  ///< On the reference length. An inviscid flow has none.
    std::optional<double> yplus;     ///< Of the first solution points, at order 3.
    int fineness = kUsualFineness;

    /// The elements' size, over their size at the usual fineness.
    double scale() const;
    LayerSizes layers(double length) const;
};

}  // namespace hexflux
