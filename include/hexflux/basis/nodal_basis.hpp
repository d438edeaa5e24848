#pragma once

#include "hexflux/basis/lagrange.hpp"
#include "hexflux/basis/operator.hpp"
#include "hexflux/basis/point_set.hpp"

namespace hexflux {

/// The Lagrange functions of a set of nodes, in their shape's space. Building one inverts a matrix,
/// so keep it outside loops over elements.
class NodalBasis {
public:
    /// The number of nodes gives the order. Throws an InputError if the nodes do not determine a
    /// function of the space.
    explicit NodalBasis(PointSet nodes);
    explicit NodalBasis(const NodeSet& nodes)
        : NodalBasis(PointSet::lattice(*nodes.shape, nodes.order)) {}

    const Shape& shape() const { return *nodes_.shape; }
    const PointSet& nodes() const { return nodes_; }
    int order() const { return order_; }
    int size() const { return nodes_.size(); }

    /// Maps the nodal values to the values at other points of the same shape.
    Operator interpolation(const PointSet& to) const;
    /// Maps the nodal values to the derivative along a reference axis, at the points `to`.
    Operator derivative(int axis, const PointSet& to) const;
    /// Maps the nodal values to points of a face, which are given in the face's own coordinates.
    Operator trace(int face, const PointSet& on_face) const;
    /// Maps the values at a quadrature rule's points to their L2 projection, at the nodes.
    Operator projection(const PointSet& rule) const;
    /// Maps another basis's nodal values to this one's. The function is kept exactly unless this
    /// order is lower, in which case the result is its L2 projection.
    Operator conversion_from(const NodalBasis& other) const;

    /// The transforms to and from the coefficients of modes().
    Operator to_modes() const;
    Operator to_values() const;
    const std::vector<Shape::Degrees>& modes() const { return modes_; }

    /// The exact integrals over the reference shape of each function, and of each product of two.
    std::vector<double> integrals() const;
    Matrix mass() const;

    /// The value of each Lagrange function at one point.
    std::vector<double> values_at(const Vec& at) const;
    /// The value and the reference gradient of each Lagrange function at one point.
    std::vector<Shape::Mode> slopes_at(const Vec& at) const;

    /// The 1D Lagrange functions along each axis of a tensor product, or else values_at().
    std::vector<double> factors_at(const Vec& at) const;

    /// The 1D basis, if the nodes are a tensor product.
    const std::optional<LagrangeBasis>& line() const { return line_; }

private:
    /// Tabulates the functions or, if `axis` is not negative, their derivatives along that axis.
    Matrix tabulate(std::span<const Vec> points, int axis) const;

    PointSet nodes_;
    int order_;
    std::vector<Shape::Degrees> modes_;
    std::optional<LagrangeBasis> line_;
    Matrix to_modes_;  // Empty if there is a `line_`.
};

}  // namespace hexflux
