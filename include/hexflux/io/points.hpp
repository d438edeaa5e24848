#pragma once

#include <vector>

#include "hexflux/config/point_values.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/geometry/locate.hpp"

namespace hexflux {

// Points as users give them. The first two throw an InputError.

inline constexpr size_t kMostPoints = 1'000'000;

/// From two points and a count, "(0, 0), (1, 0), 11".
std::vector<Vec> points_on_line(std::string_view text, int dims);
/// From the rows of a CSV file.
std::vector<Vec> points_in_file(const Path& file, int dims);

/// As locate(), but it moves points that are just outside onto the mesh, telling `say`, and refuses
/// those further out. `source` names where they were given.
std::vector<Location> locate_samples(const Communicator& comm, const Mesh& mesh,
                                     std::vector<Vec>& points, const std::string& source,
                                     void (*say)(std::string_view));

}  // namespace hexflux
