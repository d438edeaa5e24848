#include "hexflux/basis/shape.hpp"
#include "jacobi.hpp"

namespace hexflux {
namespace {

/// The space has the polynomials of total degree p, in Dubiner's basis (J. Sci. Comput. 6, 1991).
class Triangle final : public Shape {
public:
    Triangle() {
        number = 6;
        dims = 2;
        name = "tri";
        noun = "triangle";
        plural = "triangles";
        volume = 2;
        collapse_powers = {0, 1, 0};
        faces = {{&line(), {0, 1}, 0}, {&line(), {1, 2}, 1}, {&line(), {2, 0}, 2}};
        orientations = {{0, 1, 2}, {1, 2, 0}, {2, 0, 1}, {1, 0, 2}, {2, 1, 0}, {0, 2, 1}};
        complete();
    }

    int size(int order) const override { return (order + 1) * (order + 2) / 2; }
    int order_of(const Degrees& mode) const override { return mode[0] + mode[1]; }

    Vec collapsed(const Vec& in_cube) const override {
        return {(1 + in_cube[0]) * (1 - in_cube[1]) / 2 - 1, in_cube[1], 0};
    }

    Mode mode_at(const Degrees& mode, const Vec& at) const override {
        return jacobi(mode[0], 0, linear(0.5, {1, 0.5, 0}, at), linear(0.5, {0, -0.5, 0}, at)) *
               jacobi(mode[1], 2 * mode[0] + 1, linear(0, {0, 1, 0}, at));
    }

private:
    bool holds(const LatticePoint& steps, int order) const override {
        return steps[0] + steps[1] <= order;
    }
};

}  // namespace

const Shape& Shape::tri() {
    static const Triangle shape;
    return shape;
}

}  // namespace hexflux
