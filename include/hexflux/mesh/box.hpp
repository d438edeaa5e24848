#pragma once

#include <numbers>

#include "hexflux/mesh/nodal_mesh.hpp"

namespace hexflux {

struct BoxOptions {
    int dims = 3;
    std::array<int, 3> cells{1, 1, 1};
    Vec lower{-std::numbers::pi, -std::numbers::pi, -std::numbers::pi};
    Vec upper{std::numbers::pi, std::numbers::pi, std::numbers::pi};
    /// The sides that are not periodic are the boundaries xlo, xhi, ylo, yhi, zlo and zhi.
    std::array<bool, 3> periodic{true, true, true};
    Vec stretch = {};    ///< The s of tanh(s u)/tanh(s), which draws cells toward both ends.
    double perturb = 0;  ///< Moves each corner at random by up to this fraction of a cell.
    double curve = 0;    ///< The greatest slope of a smooth warp.
    int order = 1;
    bool shuffle = false;  ///< Gives the elements random numbers and orientations.
    bool turn = false;     ///< Gives the elements random orientations alone.
    unsigned seed = 1;
    /// Empty for quadrilaterals or hexahedra; or one shape; or Shape::with_dims(dims), for which
    /// each axis needs two cells. A cell has 2 triangles, 2 prisms, 6 tetrahedra or 6 pyramids.
    Shapes shapes = {};
};

NodalMesh make_box(const BoxOptions& options);

}  // namespace hexflux
