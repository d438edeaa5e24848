#pragma once

#include <vector>

#include "hexflux/config/point_values.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/geometry/locate.hpp"

namespace hexflux {

// Reading the sample points that users give. The two parsers throw an InputError.

inline constexpr size_t kMostPoints = 1'000'000;

/// Reads two end points and a count, such as "(0, 0), (1, 0), 11".
std::vector<Vec> points_on_line(std::string_view text, int dims, const Scope& scope);
/// Reads one point from each row of a CSV file.
std::vector<Vec> points_in_file(const Path& file, int dims);

/// Like locate(), but moves points that are just outside onto the mesh, reporting that through
/// `say`, and refuses those further out. `source` names where the points were given.
std::vector<Location> locate_samples(const Communicator& comm, const Mesh& mesh,
                                     const Locator& locator, std::vector<Vec>& points,
                                     const std::string& source, void (*say)(std::string_view));

}  // namespace hexflux
