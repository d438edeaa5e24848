#pragma once

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The lowest order that each of this rank's elements may be given, whatever the flow: one that
/// follows its curved shape, and keeps its boundaries' methods as they are.
std::vector<std::int8_t> least_orders(const Mesh& mesh, const Problem& problem);

}  // namespace hexflux
