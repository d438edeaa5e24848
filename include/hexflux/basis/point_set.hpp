#pragma once

#include <functional>

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/basis/shape.hpp"

namespace hexflux {

/// Points in a reference shape and, if they are a quadrature rule, their weights.
struct PointSet {
    const Shape* shape = nullptr;
    std::vector<Vec> points = {};
    std::vector<double> weights = {};
    /// The 1D points of which `points` is the tensor product. Empty if there are none.
    Quadrature line = {};

    int size() const { return static_cast<int>(points.size()); }
    bool is_product() const { return !line.points.empty(); }
    /// One point after another, with `shape->dims` coordinates each.
    std::vector<double> coordinates() const;
    /// Whether both sets have the same points in the same order, to single precision.
    bool matches(const PointSet& other) const;

    /// The tensor product on a line, a quadrilateral or a hexahedron, x fastest.
    static PointSet product(int dims, const Quadrature& line);
    /// The shape's equispaced lattice, which has no weights.
    static PointSet lattice(const Shape& shape, int order);
    /// Points that reach the corners: Gauss-Lobatto points on a product of lines, or else the
    /// lattice.
    static PointSet closed(const Shape& shape, int order);
    /// The inverse of coordinates(). It recognises a tensor product, and gives no weights.
    static PointSet from_coordinates(const Shape& shape, std::span<const double> coordinates);
    /// Gauss-Jacobi points on the collapsed cube, exact to this degree on any shape. Its weights
    /// are positive, and degree 2p integrates the mass matrix of order p exactly.
    static PointSet collapsed_gauss(const Shape& shape, int degree);
    /// A rule for an element's volume whose points reach the corners and edges, where it folds
    /// first.
    static PointSet volume_rule_with_edges(const NodeSet& set);
};

/// Gives the points for a shape of element, or of face.
using PointsOf = std::function<PointSet(const Shape&)>;

}  // namespace hexflux
