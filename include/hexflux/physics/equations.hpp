#pragma once

#include <array>
#include <span>

#include "hexflux/core/text.hpp"

namespace hexflux {

inline constexpr int kMostVariables = 5;
using State = std::array<double, kMostVariables>;

/// The unknowns of the Euler and Navier-Stokes equations: how many there are, and their names.
struct Equations {
    int dims;

    /// The density, the momentum's components and the energy, in that order.
    constexpr int variables() const { return energy() + 1; }
    /// The index of the energy or, among the primitives, of the pressure.
    constexpr int energy() const { return dims + 1; }

    Names conservative_names() const {
        return dims == 2 ? Names{"rho", "rhou", "rhov", "E"}
                         : Names{"rho", "rhou", "rhov", "rhow", "E"};
    }
    Names primitive_names() const {
        return dims == 2 ? Names{"rho", "u", "v", "p"} : Names{"rho", "u", "v", "w", "p"};
    }

    /// Extracts one point's state from an element's values, which are stored variable by variable.
    State state_at(std::span<const double> element, int point) const {
        State u{};
        const size_t points = element.size() / variables();
        for (int v = 0; v < variables(); ++v) u[v] = element[v * points + point];
        return u;
    }
};

}  // namespace hexflux
