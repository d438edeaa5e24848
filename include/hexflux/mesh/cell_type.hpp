#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "hexflux/core/vec.hpp"

namespace hexflux {

enum class Shape { point, line, triangle, quad, tet, prism, hex, pyramid };

inline constexpr int kHighestMeshOrder = 5;

/// A kind of element in a Gmsh file.
struct CellType {
    int gmsh_number;
    Shape shape;
    int order;
    int nodes;
    bool complete = true;  ///< A serendipity element has nodes on its edges only.
};

/// Returns null for a type that hexflux does not read.
const CellType* find_cell_type(int gmsh_number);
const CellType& complete_cell_type(Shape shape, int order);

/// The shape that the solver runs on.
constexpr Shape tensor_shape(int dims) {
    return dims == 1 ? Shape::line : dims == 2 ? Shape::quad : Shape::hex;
}

int dims_of(Shape shape);
int corners_of(Shape shape);
std::string_view plural_of(Shape shape);

using LatticePoint = std::array<int, 3>;

/// Where each node lies, in Gmsh's order, in steps of 1/order along the reference axes.
std::vector<LatticePoint> node_lattice(const CellType& type);

/// The weights that give the position at a point of the reference cell, which lies in [0, 1]^3.
std::vector<double> shape_functions(const CellType& type, const Vec& at);

/// The quad or hex at one corner of a cell that is split into them. Each of its corners, x fastest,
/// is the centre of the listed corners of the cell.
std::vector<std::vector<int>> child_corners(Shape shape, int corner);

}  // namespace hexflux
