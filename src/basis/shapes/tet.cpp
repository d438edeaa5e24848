#include "hexflux/basis/shape.hpp"
#include "jacobi.hpp"

namespace hexflux {
namespace {

/// The space has the polynomials of total degree p, in the basis of Sherwin and Karniadakis (Int.
/// J. Numer. Meth. Eng. 38, 1995).
class Tetrahedron final : public Shape {
public:
    Tetrahedron() {
        number = 5;
        dims = 3;
        name = "tet";
        noun = "tetrahedron";
        plural = "tetrahedra";
        volume = 4.0 / 3;
        collapse_powers = {0, 1, 2};
        faces = {{&tri(), {0, 1, 2}, 0},
                 {&tri(), {0, 1, 3}, 1},
                 {&tri(), {0, 2, 3}, 2},
                 {&tri(), {1, 2, 3}, 3}};
        complete();
    }

    int size(int order) const override { return (order + 1) * (order + 2) * (order + 3) / 6; }
    int order_of(const Degrees& mode) const override { return mode[0] + mode[1] + mode[2]; }

    Vec collapsed(const Vec& in_cube) const override {
        const Vec section = tri().collapsed(in_cube);
        const double width = (1 - in_cube[2]) / 2;
        return {(1 + section[0]) * width - 1, (1 + section[1]) * width - 1, in_cube[2]};
    }

    Mode mode_at(const Degrees& mode, const Vec& at) const override {
        const auto [i, j, k] = mode;
        return jacobi(i, 0, linear(1, {1, 0.5, 0.5}, at), linear(0, {0, -0.5, -0.5}, at)) *
               jacobi(j, 2 * i + 1, linear(0.5, {0, 1, 0.5}, at), linear(0.5, {0, 0, -0.5}, at)) *
               jacobi(k, 2 * (i + j) + 2, linear(0, {0, 0, 1}, at));
    }

private:
    bool holds(const LatticePoint& steps, int order) const override {
        return steps[0] + steps[1] + steps[2] <= order;
    }
};

}  // namespace

const Shape& Shape::tet() {
    static const Tetrahedron shape;
    return shape;
}

}  // namespace hexflux
