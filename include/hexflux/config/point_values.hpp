#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// Reads "(1, 2)" or "[(1, 2), (3, pi/4)]". Throws an InputError.
std::vector<Vec> parse_points(std::string_view text, int dims, const Scope& scope);

/// Reads a key's one point. Returns nothing if the key is absent, or after recording a fault.
std::optional<Vec> read_point(Section& section, std::string_view key, int dims);

}  // namespace hexflux
