#include <algorithm>

#include "hexflux/basis/shape.hpp"
#include "jacobi.hpp"

namespace hexflux {
namespace {

// The slopes at the apex depend on the direction, so they are taken this far down the axis.
constexpr double kBelowApex = 1e-13;

/// The space is that of Bergot, Cohen and Durufle (J. Sci. Comput. 42, 2010). It is rational, but
/// holds the polynomials of degree p, and its traces are the triangle's and the quad's spaces.
class Pyramid final : public Shape {
public:
    Pyramid() {
        number = 3;
        dims = 3;
        name = "pyr";
        noun = "pyramid";
        plural = "pyramids";
        volume = 8.0 / 3;
        is_rational = true;
        can_be_split = false;
        collapse_powers = {0, 0, 2};
        faces = {{&quad(), {0, 1, 2, 3}, 0},
                 {&tri(), {0, 1, 4}, 1},
                 {&tri(), {1, 3, 4}, 2},
                 {&tri(), {3, 2, 4}, 3},
                 {&tri(), {2, 0, 4}, 4}};
        complete();
    }

    int size(int order) const override { return (order + 1) * (order + 2) * (2 * order + 3) / 6; }
    int order_of(const Degrees& mode) const override {
        return std::max(mode[0], mode[1]) + mode[2];
    }

    Vec collapsed(const Vec& in_cube) const override {
        const double width = (1 - in_cube[2]) / 2;
        return {in_cube[0] * width, in_cube[1] * width, in_cube[2]};
    }

    Mode mode_at(const Degrees& mode, const Vec& at) const override {
        const auto [i, j, k] = mode;
        Mode width = linear(0.5, {0, 0, -0.5}, at);
        const Vec section = width.value < kBelowApex ? Vec() : at;
        width.value = std::max(width.value, kBelowApex);
        const Mode inverse{1 / width.value, -1 / (width.value * width.value) * width.slope};
        Mode product = jacobi(i, 0, linear(0, {1, 0, 0}, section), width) *
                       jacobi(j, 0, linear(0, {0, 1, 0}, section), width) *
                       jacobi(k, 2 * std::max(i, j) + 2, linear(0, {0, 0, 1}, at));
        for (int n = 0; n < std::min(i, j); ++n) product = product * inverse;
        return product;
    }

private:
    bool holds(const LatticePoint& steps, int order) const override {
        return std::max(steps[0], steps[1]) + steps[2] <= order;
    }

    Vec position_of(const LatticePoint& steps, int order) const override {
        const auto [i, j, k] = steps;
        return {1.0 * (2 * i + k - order) / order, 1.0 * (2 * j + k - order) / order,
                1.0 * (2 * k - order) / order};
    }
};

}  // namespace

const Shape& Shape::pyr() {
    static const Pyramid shape;
    return shape;
}

}  // namespace hexflux
