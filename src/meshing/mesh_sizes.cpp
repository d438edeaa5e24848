#include "hexflux/meshing/mesh_sizes.hpp"

namespace hexflux {

double MeshSizes::scale() const {
    return std::pow(1.3, kUsualFineness - fineness);
}

LayerSizes MeshSizes::layers(double length) const {
    if (!reynolds) return {};
    constexpr double kFirstGaussPoint = 0.0694;  // Its height in an element of order 3.
    // The turbulent plate's law of one seventh. A laminar nose needs less at low Reynolds numbers.
    const double friction = 0.027 / std::pow(*reynolds, 1.0 / 7);
    const double turbulent = 1 / (kFirstGaussPoint * *reynolds * std::sqrt(friction / 2));
    const double laminar = 0.3 / std::sqrt(*reynolds);
    return {length * yplus.value_or(scale()) * std::min(turbulent, laminar), std::pow(2.0, scale()),
            0.5};
}

}  // namespace hexflux
