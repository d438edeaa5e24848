#pragma once

#include "hexflux/reference/interface_surface.hpp"

namespace hexflux {

/// Sets a surface's chart, pitches and spins from its faces. Throws an InputError if it has none.
void fit_chart(const Mesh& mesh, const Problem& problem, const Interface& interface,
               InterfaceSurface& surface);

/// Throws an InputError unless the two sides lie against each other, and cover the same.
void require_one_surface(const Problem& problem, const Interface& interface,
                         const InterfaceSurface& surface);

}  // namespace hexflux
