#pragma once

#include <array>
#include <optional>
#include <span>

#include "hexflux/core/text.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/physics/equations.hpp"

namespace hexflux {

/// A calorically perfect gas. The solver holds temperatures as cp T, so only input and output need
/// the gas constant.
struct Gas {
    double gamma = 1.4;
    double mu = 0;
    double prandtl = 1;
    bool sutherland = false;
    double cp_t_ref = 1;
    double cp_t_s = 1;
    std::optional<double> gas_constant = {};

    /// These need the gas constant.
    double cp() const { return gamma / (gamma - 1) * gas_constant.value(); }
    double temperature(double rho, double p) const { return p / (rho * gas_constant.value()); }

    /// These convert between the primitive (rho, v, p) and conservative (rho, rho v, E) variables,
    /// and any scalars.
    State conservative(State primitive, int dims) const;
    State primitive(State conservative, int dims) const;

    /// Converts in place. `values` holds each primitive variable at every point.
    void to_conservatives(std::span<double> values, const Equations& equations) const;
    /// Converts to primitive variables in place. `values` holds each conservative variable at every
    /// point and then, with `gradients`, the gradient of each.
    void to_primitives(std::span<double> values, size_t points, const Equations& equations,
                       bool gradients) const;
    double viscosity(double rho, double p) const;
};

/// The names of each variable's gradient components, such as grad_u_x.
Names gradient_names(const Names& variables, int dims);

/// The names x, y, z and t, with which every expression's variables start, followed by `then`. In
/// 2D the third name is empty.
Names position_and_time(int dims, const Names& then = {});
inline constexpr int kTimeVariable = 3;
inline constexpr int kFirstFieldVariable = 4;

/// Lays out positions and the time as Expression::evaluate takes them for many points.
std::vector<double> variables_at(const std::vector<Vec>& points, double time);

}  // namespace hexflux
