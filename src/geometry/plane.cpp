#include "hexflux/geometry/plane.hpp"

#include <limits>

#include "hexflux/core/error.hpp"

namespace hexflux {

Bounds bounds_of(const Communicator& comm, const Mesh& mesh) {
    std::vector<double> extremes(6, std::numeric_limits<double>::lowest());
    for (const Vec& node : mesh.nodes) {
        for (size_t c = 0; c < 3; ++c) {
            extremes[c] = std::max(extremes[c], node[c]);
            extremes[3 + c] = std::max(extremes[3 + c], -node[c]);
        }
    }
    extremes = comm.maxima(extremes);
    return {{-extremes[3], -extremes[4], -extremes[5]}, {extremes[0], extremes[1], extremes[2]}};
}

std::optional<int> Plane::axis() const {
    if (std::ranges::count(normal, 0.0) != 2) return std::nullopt;
    return std::ranges::find_if(normal, [](double part) { return part != 0; }) - normal.begin();
}

Plane parse_plane(std::string_view text, int dims, Scope scope) {
    Names sides = split(text, '=');
    if (contains({"X", "Y", "Z"}, sides[0]) && !scope.has_constant(sides[0]))
        sides[0] = lower(sides[0]);
    scope.variables = dims == 2 ? Names{"x", "y"} : Names{"x", "y", "z"};
    const auto refusal = [&] {
        return InputError(
            "it must be a linear equation such as {0}=0.5 or x+y=1, or {0} for the middle",
            scope.variables.back());
    };
    if (sides.size() > 2 || contains(sides, "") ||
        (sides.size() == 1 && !contains(scope.variables, sides[0])))
        throw refusal();
    const Expression left = parse_expression(sides[0], scope);
    const Expression right = sides.size() == 2 ? parse_expression(sides[1], scope) : Expression(0);
    const auto change = [&](const Vec& to) {
        return (left.evaluate(to) - left.evaluate(Vec())) -
               (right.evaluate(to) - right.evaluate(Vec()));
    };
    const Vec slope(change({1, 0, 0}), change({0, 1, 0}), change({0, 0, 1}));
    const double distance = (right.evaluate(Vec()) - left.evaluate(Vec())) / norm(slope);
    const Vec trial(-0.37, 1.9, -2.3);
    if (!std::isfinite(distance) ||
        !(std::abs(change(trial) - dot(slope, trial)) < 1e-7 * norm(slope)))
        throw refusal();
    return {1 / norm(slope) * slope, sides.size() == 2 ? std::optional(distance) : std::nullopt};
}

}  // namespace hexflux
