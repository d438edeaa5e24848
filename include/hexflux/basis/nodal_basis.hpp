#pragma once

#include "hexflux/basis/lagrange.hpp"
#include "hexflux/basis/operator.hpp"
#include "hexflux/basis/point_set.hpp"

namespace hexflux {

/// The Lagrange functions of a set of nodes, in their shape's space. Building one inverts a matrix,
/// so keep it outside loops over elements.
class NodalBasis {
public:
    /// The number of nodes gives the order. It throws an InputError if they do not determine a
    /// function of the space.
    explicit NodalBasis(PointSet nodes);
    explicit NodalBasis(const NodeSet& nodes)
        : NodalBasis(PointSet::lattice(*nodes.shape, nodes.order)) {}

    const Shape& shape() const { return *nodes_.shape; }
    const PointSet& nodes() const { return nodes_; }
    int order() const { return order_; }
    int size() const { return nodes_.size(); }

    /// From the values at the nodes to those at other points of the same shape.
    Operator interpolation(const PointSet& to) const;
    /// Likewise, to the derivative along a reference axis.
    Operator derivative(int axis, const PointSet& to) const;
    /// Likewise, to points of a face that are given in the face's own coordinates.
    Operator trace(int face, const PointSet& on_face) const;
    /// From the values at a quadrature rule's points to their L2 projection, at the nodes.
    Operator projection(const PointSet& rule) const;
    /// From the values at another basis's nodes: the same function or, if this order is lower, its
    /// L2 projection.
    Operator conversion_from(const NodalBasis& other) const;

    /// The transforms to and from the coefficients of modes().
    Operator to_modes() const;
    Operator to_values() const;
    const std::vector<Shape::Degrees>& modes() const { return modes_; }

    /// The exact integrals over the reference shape of each function, and of each product of two.
    std::vector<double> integrals() const;
    Matrix mass() const;

    /// Each Lagrange function at one point.
    std::vector<double> values_at(const Vec& at) const;
    /// Likewise, with its derivatives along the reference axes.
    std::vector<Shape::Mode> slopes_at(const Vec& at) const;

    /// The 1D Lagrange functions along each axis of a tensor product, or else values_at().
    std::vector<double> factors_at(const Vec& at) const;

    /// The 1D basis, if the nodes are a tensor product.
    const std::optional<LagrangeBasis>& line() const { return line_; }

private:
    /// Of the values or, if `axis` is not negative, of the derivatives along it.
    Matrix tabulate(std::span<const Vec> points, int axis) const;

    PointSet nodes_;
    int order_;
    std::vector<Shape::Degrees> modes_;
    std::optional<LagrangeBasis> line_;
    Matrix to_modes_;  // Unless there is a `line_`.
};

}  // namespace hexflux
