#include "hexflux/config/point_values.hpp"

#include <cmath>

#include "hexflux/core/error.hpp"

namespace hexflux {

std::vector<Vec> parse_points(std::string_view text, int dims) {
    std::vector<Vec> points;
    // A point is the innermost pair of brackets, of either kind.
    size_t start = 0;
    for (size_t end = 0; end <= text.size(); ++end) {
        if (end < text.size() && std::string_view("()[]").find(text[end]) == std::string_view::npos)
            continue;
        const std::string_view inside = text.substr(start, end - start);
        start = end + 1;
        if (inside.find_first_not_of(", ") == std::string_view::npos) continue;
        Names cells = split(inside, ',');
        if (cells.back().empty()) cells.pop_back();
        Vec& point = points.emplace_back();
        for (int axis = 0; axis < dims; ++axis) {
            const auto value = std::ssize(cells) == dims ? parse_number(cells[axis]) : std::nullopt;
            if (!value || !std::isfinite(*value))
                throw InputError("'{}' is not a point of {} plain numbers, such as ({})",
                                 excerpt(inside), dims, dims == 2 ? "1, 0.5" : "1, 0.5, 0");
            point[axis] = *value;
        }
    }
    return points;
}

std::optional<Vec> read_point(Section& section, std::string_view key, int dims) {
    const std::string text = section.text(key);
    std::optional<Vec> point;
    if (text.empty()) return point;
    section.blaming(key, [&] {
        const std::vector<Vec> points = parse_points(text, dims);
        if (points.size() != 1) throw InputError("it must be one point");
        point = points[0];
    });
    return point;
}

}  // namespace hexflux
