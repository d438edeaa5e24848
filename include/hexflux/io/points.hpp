#pragma once

#include <vector>

#include "hexflux/config/config.hpp"
#include "hexflux/core/files.hpp"
#include "hexflux/core/vec.hpp"
#include "hexflux/geometry/locate.hpp"

namespace hexflux {

// Reading the sample points that users give. The three parsers throw an InputError.

inline constexpr size_t kMostPoints = 1'000'000;

/// From "(1, 2)" or "[(1, 2), (3, 4)]".
std::vector<Vec> parse_points(std::string_view text, int dims);
/// From two points and a count, "(0, 0), (1, 0), 11".
std::vector<Vec> points_on_line(std::string_view text, int dims);
/// From the rows of a CSV file.
std::vector<Vec> points_in_file(const Path& file, int dims);

/// Reads one point from a key. Returns nothing if the key is absent or invalid, and records the
/// fault.
std::optional<Vec> read_point(Section& section, std::string_view key, int dims);

/// Like locate(), but moves points that are just outside onto the mesh, reporting that through
/// `say`, and refuses those further out. `source` names where the points were given.
std::vector<Location> locate_samples(const Communicator& comm, const Mesh& mesh,
                                     std::vector<Vec>& points, const std::string& source,
                                     void (*say)(std::string_view));

}  // namespace hexflux
