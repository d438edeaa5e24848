#include "hexflux/mesh/element_map.hpp"

#include <algorithm>
#include <limits>

namespace hexflux {

Vec centre(std::span<const Vec> points) {
    Vec total;
    for (const Vec& point : points) total += point;
    return 1.0 / static_cast<double>(points.size()) * total;
}

std::optional<Tangents> affine_tangents(const Lattice& lattice, std::span<const Vec> nodes,
                                        double tolerance) {
    Tangents tangents{Vec(), Vec(), Vec(0, 0, 1)};
    for (int axis = 0; axis < lattice.dims; ++axis)
        tangents[axis] = 0.5 * (nodes[lattice.corner(1 << axis)] - nodes[0]);
    double widest = 0;
    for (int axis = 0; axis < lattice.dims; ++axis)
        widest = std::max(widest, norm(cross(tangents[(axis + 1) % 3], tangents[(axis + 2) % 3])));
    const double thickness = 2 * std::abs(jacobian(tangents)) / widest;
    const double allowed =
        tolerance * thickness + 8 * std::numeric_limits<double>::epsilon() * norm(nodes[0]);
    const double spacing = 2.0 / (lattice.n - 1);
    auto node = nodes.begin();
    for (int k = 0; k < (lattice.dims == 3 ? lattice.n : 1); ++k) {
        for (int j = 0; j < lattice.n; ++j) {
            for (int i = 0; i < lattice.n; ++i) {
                const Vec miss = nodes[0] - *node++ +
                                 spacing * (i * tangents[0] + j * tangents[1] + k * tangents[2]);
                if (!(dot(miss, miss) <= allowed * allowed)) return std::nullopt;
            }
        }
    }
    return tangents;
}

ElementMap::ElementMap(const Lattice& nodes, const Points& targets)
    : dims_(nodes.dims),
      values_(interpolation(equispaced(nodes.n), targets)),
      slopes_(differentiation(equispaced(nodes.n), targets)) {}

std::vector<Vec> ElementMap::positions(std::span<const Vec> nodes) const {
    return apply_tensor(dims_, values_, nodes.data());
}

std::vector<double> ElementMap::jacobians(std::span<const Vec> nodes) const {
    std::array<std::vector<Vec>, 3> tangents;
    for (int axis = 0; axis < dims_; ++axis)
        tangents[axis] = apply_along(dims_, axis, slopes_, values_, nodes.data());
    std::vector<double> result(tangents[0].size());
    for (size_t i = 0; i < result.size(); ++i) {
        result[i] =
            jacobian({tangents[0][i], tangents[1][i], dims_ == 3 ? tangents[2][i] : Vec(0, 0, 1)});
    }
    return result;
}

}  // namespace hexflux
