#pragma once

#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// What the fields of a flow are: a solution's primitives, or time averages.
struct FlowFields {
    /// Describes a solution's primitives. The problem must outlive this.
    explicit FlowFields(const Problem& problem)
        : problem(problem), names(problem.equations().primitive_names()) {
        for (int v = 0; v < kMostVariables; ++v) primitives[v] = v < problem.variables() ? v : -1;
    }

    /// The index in `names` of a primitive variable, or -1 if the flow lacks it.
    int primitive(int variable) const { return primitives[variable]; }
    /// Whether the flow has the density, the velocity and the pressure.
    bool has_whole_state() const {
        return std::ranges::min(std::span(primitives).first(problem.dims + 2)) >= 0;
    }

    const Problem& problem;
    Names names;
    bool is_solution = true;
    std::array<int, kMostVariables> primitives{};
    int mean_temperature = -1;  ///< The index of the average of the temperature, or -1.
};

}  // namespace hexflux
