#pragma once

#include <span>
#include <vector>

#include "hexflux/basis/shape.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

inline constexpr int kHighestMeshOrder = 5;

/// A kind of element in a Gmsh file.
struct CellType {
    int gmsh_number;
    const Shape* shape;  ///< Null for a point.
    int order;
    int nodes;
    bool complete = true;  ///< A serendipity element has nodes on its edges only.

    int dims() const { return shape == nullptr ? 0 : shape->dims; }
};

/// Returns null for a type that hexflux does not read.
const CellType* find_cell_type(int gmsh_number);
const CellType& complete_cell_type(const Shape& shape, int order);

/// Finds a shape's type by its node count, or returns null. `order` settles a count that two have.
const CellType* find_cell_type(const Shape& shape, int nodes, int order = 0);

/// Returns null if no shape of this dimension has this many corners.
const Shape* shape_with_corners(int dims, size_t corners);

/// Lists of a cell's corners, as Gmsh, CGNS and Abaqus all number them from 0.
using CornerLists = std::vector<std::vector<int>>;

/// The corners round each side of a cell: its edges in 2D, and its faces in 3D.
const CornerLists& sides_of(const Shape& shape);

/// For each node in Gmsh's order, its number in a format that has the corners first, and then the
/// nodes inside these edges and faces and the volume. A face's nodes spiral inward from its first
/// corner, and the volume's nodes do so one layer at a time.
std::vector<int> numbers_in(const CellType& type, const CornerLists& edges,
                            const CornerLists& faces);

/// The position of each node in Gmsh's order, in the steps of Shape::lattice_steps().
std::vector<LatticePoint> node_lattice(const CellType& type);

/// For each node in Gmsh's order, its number in Shape::lattice().
std::vector<int> lattice_numbers(const CellType& type);

/// The weights that give the position at a point of the cell. The point's coordinates are its
/// steps over the order, so they lie in [0, 1]^3, with a pyramid's apex at (0, 0, 1).
std::vector<double> shape_functions(const CellType& type, const Vec& at);

/// These use the coordinates of shape_functions(). `nodes` are in Gmsh's order.
std::vector<Vec> node_places(const CellType& type);
Vec middle_place(const Shape& shape);
Vec position_in(const CellType& type, std::span<const Vec> nodes, const Vec& at);
/// The point whose position is nearest to the target. That point may be outside the cell.
Vec nearest_place(const CellType& type, std::span<const Vec> nodes, const Vec& target);

/// The quad or hex at one corner of a cell that is split into them. Each of its corners, x fastest,
/// is the centre of the listed corners of the cell. A pyramid cannot be split.
std::vector<std::vector<int>> child_corners(const Shape& shape, int corner);

}  // namespace hexflux
