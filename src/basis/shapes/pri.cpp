#include <algorithm>

#include "hexflux/basis/shape.hpp"
#include "jacobi.hpp"

namespace hexflux {
namespace {

/// The prism's space is the triangle's, times the polynomials of degree p in z.
class Prism final : public Shape {
public:
    Prism() {
        number = 2;
        dims = 3;
        name = "pri";
        noun = "prism";
        plural = "prisms";
        volume = 4;
        collapse_powers = {0, 1, 0};
        faces = {{&tri(), {0, 1, 2}, 0},
                 {&tri(), {3, 4, 5}, 1},
                 {&quad(), {0, 1, 3, 4}, 2},
                 {&quad(), {1, 2, 4, 5}, 3},
                 {&quad(), {2, 0, 5, 3}, 4}};
        complete();
    }

    int size(int order) const override { return tri().size(order) * (order + 1); }
    bool is_extruded_along(int axis) const override { return axis == 2; }
    int order_of(const Degrees& mode) const override {
        return std::max(mode[0] + mode[1], mode[2]);
    }

    Vec collapsed(const Vec& in_cube) const override {
        return tri().collapsed(in_cube) + Vec(0, 0, in_cube[2]);
    }

    Mode mode_at(const Degrees& mode, const Vec& at) const override {
        return tri().mode_at(mode, at) * legendre_along(2, mode[2], at);
    }

private:
    bool holds(const LatticePoint& steps, int order) const override {
        return steps[0] + steps[1] <= order;
    }
};

}  // namespace

const Shape& Shape::pri() {
    static const Prism shape;
    return shape;
}

}  // namespace hexflux
