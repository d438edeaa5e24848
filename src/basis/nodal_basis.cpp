#include "hexflux/basis/nodal_basis.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"

namespace hexflux {
namespace {

// Good points give entries of order 1 in the inverse of the Vandermonde matrix.
constexpr double kLargestEntry = 1e8;

int order_with_size(const Shape& shape, int size) {
    int order = 0;
    while (shape.size(order) < size) ++order;
    if (shape.size(order) != size)
        throw InputError("no order has {} points in a {}", size, shape.noun);
    return order;
}

/// Each mode at each point or, if `axis` is not negative, its derivative along that axis.
Matrix vandermonde(const Shape& shape, const std::vector<Shape::Degrees>& modes,
                   std::span<const Vec> points, int axis = -1) {
    Matrix matrix(static_cast<int>(points.size()), static_cast<int>(modes.size()));
    for (int i = 0; i < matrix.rows(); ++i) {
        for (int m = 0; m < matrix.columns(); ++m) {
            const Shape::Mode mode = shape.mode_at(modes[m], points[i]);
            matrix(i, m) = axis < 0 ? mode.value : mode.slope[axis];
        }
    }
    return matrix;
}

}  // namespace

NodalBasis::NodalBasis(PointSet nodes)
    : nodes_(std::move(nodes)),
      order_(order_with_size(shape(), size())),
      modes_(shape().modes(order_)) {
    if (nodes_.is_product()) {
        line_.emplace(nodes_.line.points);
        return;
    }
    to_modes_ = inverse(vandermonde(shape(), modes_, nodes_.points));
    if (!std::ranges::all_of(to_modes_.values(),
                             [](double entry) { return std::abs(entry) < kLargestEntry; }))
        throw InputError("the {} points in a {} do not determine a function of order {}", size(),
                         shape().noun, order_);
}

std::vector<Shape::Mode> NodalBasis::slopes_at(const Vec& at) const {
    std::vector<Shape::Mode> functions(size(), {0, {}});
    if (!line_) {
        for (int m = 0; m < size(); ++m) {
            const Shape::Mode mode = shape().mode_at(modes_[m], at);
            for (int i = 0; i < size(); ++i) {
                functions[i].value += to_modes_(m, i) * mode.value;
                functions[i].slope += to_modes_(m, i) * mode.slope;
            }
        }
        return functions;
    }
    const auto along = [&](int axis) {
        return axis < shape().dims ? (*line_)(at[axis]) : LagrangeBasis::Weights{{1}, {0}};
    };
    const auto x = along(0);
    const auto y = along(1);
    const auto z = along(2);
    for (int node = 0; node < size(); ++node) {
        const auto [i, j, k] = modes_[node];
        functions[node] = {
            x.values[i] * y.values[j] * z.values[k],
            {x.slopes[i] * y.values[j] * z.values[k], x.values[i] * y.slopes[j] * z.values[k],
             x.values[i] * y.values[j] * z.slopes[k]}};
    }
    return functions;
}

std::vector<double> NodalBasis::values_at(const Vec& at) const {
    return tabulate({&at, 1}, -1).values();
}

std::vector<double> NodalBasis::factors_at(const Vec& at) const {
    if (!line_) return values_at(at);
    const Points along_axes(at.begin(), at.begin() + shape().dims);
    return hexflux::interpolation(nodes_.line.points, along_axes).values();
}

Matrix NodalBasis::tabulate(std::span<const Vec> points, int axis) const {
    if (!line_) return vandermonde(shape(), modes_, points, axis) * to_modes_;
    std::vector<double> entries;
    for (const Vec& point : points) {
        for (const Shape::Mode& function : slopes_at(point))
            entries.push_back(axis < 0 ? function.value : function.slope[axis]);
    }
    return {static_cast<int>(points.size()), size(), entries};
}

Operator NodalBasis::interpolation(const PointSet& to) const {
    if (to.points == nodes_.points) return {};
    if (!line_ || !to.is_product()) return Operator(tabulate(to.points, -1));
    return Operator::along_axes(shape().dims,
                                hexflux::interpolation(nodes_.line.points, to.line.points));
}

Operator NodalBasis::derivative(int axis, const PointSet& to) const {
    if (!line_ || !to.is_product()) return Operator(tabulate(to.points, axis));
    const Matrix slopes = differentiation(nodes_.line.points, to.line.points);
    if (to.line.points == nodes_.line.points) return Operator(slopes, power(order_ + 1, axis));
    const Matrix values = hexflux::interpolation(nodes_.line.points, to.line.points);
    std::array<const Matrix*, 3> axes{&values, &values, &values};
    axes[axis] = &slopes;
    return Operator::along_axes(shape().dims, axes);
}

Operator NodalBasis::trace(int face, const PointSet& on_face) const {
    if (!line_ || !on_face.is_product()) {
        std::vector<Vec> places = on_face.points;
        for (Vec& place : places) place = shape().faces[face].place(place);
        return Operator(tabulate(places, -1));
    }
    const Points& along = nodes_.line.points;
    Operator across(hexflux::interpolation(along, {face % 2 == 0 ? -1.0 : 1.0}),
                    power(order_ + 1, face / 2));
    if (on_face.line.points == along) return across;
    return across.then(
        Operator::along_axes(shape().dims - 1, hexflux::interpolation(along, on_face.line.points)));
}

Operator NodalBasis::projection(const PointSet& rule) const {
    if (line_ && rule.is_product())
        return Operator::along_axes(shape().dims,
                                    hexflux::projection(rule.line, nodes_.line.points));
    return Operator(vandermonde(shape(), modes_, nodes_.points) *
                    transposed(diagonal(rule.weights) * vandermonde(shape(), modes_, rule.points)));
}

Operator NodalBasis::conversion_from(const NodalBasis& other) const {
    if (other.order() <= order_) return other.interpolation(nodes_);
    const PointSet exact = PointSet::collapsed_gauss(shape(), 2 * other.order());
    const Operator conversion = other.interpolation(exact).then(projection(exact));
    return line_ ? conversion : Operator(conversion.dense(other.size()));
}

Operator NodalBasis::to_modes() const {
    return line_ ? Operator::along_axes(shape().dims, ModalBasis(nodes_.line.points).to_modes)
                 : Operator(to_modes_);
}

Operator NodalBasis::to_values() const {
    return line_ ? Operator::along_axes(shape().dims, ModalBasis(nodes_.line.points).to_values)
                 : Operator(vandermonde(shape(), modes_, nodes_.points));
}

std::vector<double> NodalBasis::integrals() const {
    const Matrix coefficients = to_modes().dense(size());
    std::vector<double> weights(size());
    for (int i = 0; i < size(); ++i) weights[i] = std::sqrt(shape().volume) * coefficients(0, i);
    return weights;
}

Matrix NodalBasis::mass() const {
    const Matrix coefficients = to_modes().dense(size());
    return transposed(coefficients) * coefficients;
}

}  // namespace hexflux
