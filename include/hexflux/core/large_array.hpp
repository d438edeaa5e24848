#pragma once

#include <cstddef>
#include <vector>

namespace hexflux {

/// Returns zeros, as a vector's constructor does. For a field of a large mesh, that spends most of
/// its time in page faults, whereas this maps the pages beforehand and on all the rank's cores.
std::vector<double> large_array(size_t count);

}  // namespace hexflux
