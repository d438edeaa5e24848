#include "hexflux/io/points.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "hexflux/config/faults.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/number_table.hpp"

namespace hexflux {

namespace {

// The axis that a column's name stands for, as x does in "X", "x (m)", "x/D", "pos_x" or "CoordX".
std::optional<int> axis_named(const std::string& name) {
    std::string letters = lower(name.substr(0, name.find_first_of("([/")));
    std::ranges::replace_if(letters, [](unsigned char c) { return std::isalpha(c) == 0; }, ' ');
    for (std::string word : split(letters, ' ')) {
        for (const std::string_view label : {"coordinate", "coord", "position", "pos"}) {
            if (const size_t at = word.find(label); at != std::string::npos)
                word.erase(at, label.size());
        }
        if (contains({"x", "y", "z"}, word)) return word[0] - 'x';
    }
    return std::nullopt;
}

// Finds the coordinates' columns by name if the header names every axis, and otherwise by position.
std::vector<size_t> coordinate_columns(const NumberTable& table, int dims) {
    std::array<std::vector<size_t>, 3> named;
    for (size_t column = 0; column < table.names.size(); ++column) {
        if (const auto axis = axis_named(table.names[column])) named[*axis].push_back(column);
    }
    std::vector<size_t> columns;
    for (int axis = 0; axis < dims; ++axis) {
        // A column named just x is preferred to names such as tau_x.
        std::vector<size_t> plain = named[axis];
        std::erase_if(plain, [&](size_t column) { return table.names[column].size() > 1; });
        const std::vector<size_t>& found = plain.empty() ? named[axis] : plain;
        if (found.size() == 1) columns.push_back(found[0]);
    }
    if (std::ssize(columns) == dims && (dims == 3 || named[2].empty())) return columns;

    if (std::ssize(table.columns) != dims)
        throw InputError("it has {} columns, and points here have {}", table.columns.size(), dims);
    columns.clear();
    for (int axis = 0; axis < dims; ++axis) {
        if (!table.names.empty() && axis_named(table.names[axis]).value_or(axis) != axis)
            throw InputError("its columns are {}, and points here need {}", join(table.names),
                             dims == 2 ? "x and y" : "x, y and z");
        columns.push_back(axis);
    }
    return columns;
}

}  // namespace

std::vector<Vec> points_in_file(const Path& file, int dims) {
    const NumberTable table = parse_number_table(read_file(file), file.string());
    const std::vector<size_t> columns = coordinate_columns(table, dims);
    std::vector<Vec> points(table.lines.size());
    for (size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < dims; ++axis) points[i][axis] = table.columns[columns[axis]][i];
    }
    return points;
}

std::vector<Vec> points_on_line(std::string_view text, int dims, const Scope& scope) {
    const size_t comma = text.rfind(',');
    const double count = parse_number(text.substr(comma + 1)).value_or(0);
    const bool has_count = count >= 2 && count <= kMostPoints && count == std::floor(count);
    const std::vector<Vec> ends =
        has_count ? parse_points(text.substr(0, comma), dims, scope) : std::vector<Vec>{};
    if (ends.size() != 2)
        throw InputError("it must be two points and then a count, from 2 to {}", kMostPoints);
    std::vector<Vec> points(static_cast<size_t>(count));
    for (size_t i = 0; i < points.size(); ++i)
        points[i] = ends[0] + static_cast<double>(i) / (count - 1) * (ends[1] - ends[0]);
    return points;
}

std::vector<Location> locate_samples(const Communicator& comm, const Mesh& mesh,
                                     const Locator& locator, std::vector<Vec>& points,
                                     const std::string& source, void (*say)(std::string_view)) {
    std::vector<Location> locations = locate(comm, mesh, locator, points);
    Faults faults;
    for (size_t i = 0; i < points.size(); ++i) {
        if (locations[i].outside == 0) continue;
        const std::string point =
            fmt::format("sample point {}, {},", i + 1, format_position(points[i], mesh.dims()));
        if (locations[i].outside > kSnappingDistance) {
            faults.error(source, point + " is outside the mesh");
        } else {
            points[i] = locations[i].position;
            say(fmt::format("{} is just outside the mesh, and is moved to {}", point,
                            format_position(points[i], mesh.dims())));
        }
    }
    faults.report();
    return locations;
}

}  // namespace hexflux
