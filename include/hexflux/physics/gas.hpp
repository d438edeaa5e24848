#pragma once

#include <array>
#include <span>

#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/physics/equations.hpp"

namespace hexflux {

/// A calorically perfect gas. Temperatures appear as cp T, so no gas constant is needed.
struct Gas {
    double gamma = 1.4;
    double mu = 0;
    double prandtl = 1;
    bool sutherland = false;
    double cp_t_ref = 1;
    double cp_t_s = 1;

    /// From rho, the velocity and p to rho, the momentum and E, and back.
    State conservative(const State& primitive, int dims) const;
    State primitive(const State& conservative, int dims) const;

    /// The primitives' slopes in one direction, from the conservative variables'.
    State primitive_slope(const State& primitive, const State& slope, int dims) const;
    /// In place, on each conservative variable at every point, and then perhaps each one's
    /// gradient.
    void to_primitives(std::span<double> values, size_t points, int dims, bool gradients) const;
    double viscosity(double rho, double p) const;
};

/// Such as grad_u_x, for each variable in turn.
Names gradient_names(const Names& variables, int dims);

/// Every expression's variables start with x, y, z and t. In 2D the third has no name.
Names position_and_time(int dims, const Names& then = {});
inline constexpr int kTimeVariable = 3;
inline constexpr int kFirstFieldVariable = 4;

/// Position and time, as expressions take them for many points.
std::vector<double> variables_at(const std::vector<Vec>& points, double time);

}  // namespace hexflux
