#pragma once

#include <functional>
#include <span>

#include "hexflux/config/faults.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// Fills in one element's values, variable by variable.
using ElementValues = std::function<void(int element, std::span<double> values)>;

/// Evaluates the initial conditions for any element. It throws an InputError where they are not a
/// flow. The mesh must outlive the result.
ElementValues initial_state(const Mesh& mesh, const Problem& problem,
                            const InitialConditions& initial, double time);

/// For each boundary that is given any values, the positions of this rank's flux points on it.
std::vector<std::vector<Vec>> boundary_points(const Mesh& mesh, const Problem& problem);

/// Records the boundary values that are not finite, or not positive where they must be.
void check_boundary_values(const Mesh& mesh, const Problem& problem, double time, Faults& faults);

/// What is wrong with a conservative state, such as "the pressure is -2"; nothing if it is a flow.
std::optional<std::string> why_unphysical(const State& u, const Problem& problem);

/// Draws an element's state towards the mean of its points, until it is a flow at all of them.
void keep_physical(const Problem& problem, std::span<double> values);

}  // namespace hexflux
