#include "hexflux/config/point_values.hpp"

#include <cctype>
#include <cmath>
#include <span>

#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr size_t kNowhere = std::string_view::npos;

/// A pair of brackets of either kind, or the whole text.
struct Bracketed {
    size_t start;
    std::vector<size_t> commas = {};  ///< The commas that are directly inside it.
    bool is_call = false;             ///< Whether it holds or is within a call's arguments.
    bool holds_points = false;
};

Vec parse_point(std::string_view text, const Bracketed& group, size_t end, int dims,
                const Scope& scope) {
    std::vector<std::string_view> cells;
    size_t start = group.start;
    for (const size_t comma : group.commas) {
        cells.push_back(text.substr(start, comma - start));
        start = comma + 1;
    }
    if (const auto last = text.substr(start, end - start); !trim(last).empty())
        cells.push_back(last);
    const auto refusal = [&](std::string_view reason) {
        return InputError("'{}' is not a point of {} numbers, such as ({}){}",
                          excerpt(text.substr(group.start, end - group.start)), dims,
                          dims == 2 ? "1, 0.5" : "1, 0.5, 0", reason);
    };
    if (std::ssize(cells) != dims) throw refusal("");
    Vec point;
    for (int axis = 0; axis < dims; ++axis) {
        try {
            point[axis] = parse_expression(cells[axis], scope).evaluate();
        } catch (const InputError& error) {
            throw refusal(fmt::format(": {}", error.what()));
        }
        if (!std::isfinite(point[axis])) throw refusal("");
    }
    return point;
}

}  // namespace

// A point is an innermost pair of brackets with commas, unless it holds a function's arguments.
std::vector<Vec> parse_points(std::string_view text, int dims, const Scope& scope) {
    std::vector<Vec> points;
    std::vector<Bracketed> open{{0}};
    size_t stray = kNowhere;  // The first character since the last point that is not punctuation.
    const auto close = [&](size_t end) {
        const Bracketed group = std::move(open.back());
        open.pop_back();
        const bool is_point = !group.holds_points && !group.is_call && stray != kNowhere &&
                              (!group.commas.empty() || open.empty());
        if (is_point ? stray < group.start : group.holds_points && stray != kNowhere)
            throw InputError("'{}' is not part of a point", excerpt(text.substr(stray)));
        if (is_point) {
            points.push_back(parse_point(text, group, end, dims, scope));
            stray = kNowhere;
        }
        if (!open.empty()) open.back().holds_points |= is_point || group.holds_points;
    };
    for (size_t i = 0; i < text.size(); ++i) {
        const auto c = static_cast<unsigned char>(text[i]);
        if (c == '(' || c == '[') {
            const std::string_view before = trim(text.substr(0, i));
            const bool follows_name =
                !before.empty() && std::isalnum(static_cast<unsigned char>(before.back())) != 0;
            open.push_back({.start = i + 1, .is_call = follows_name || open.back().is_call});
        } else if (c == ')' || c == ']') {
            if (open.size() == 1) throw InputError("a bracket is closed that was not opened");
            close(i);
        } else if (c == ',') {
            open.back().commas.push_back(i);
        } else if (std::isspace(c) == 0) {
            stray = std::min(stray, i);
        }
    }
    if (open.size() > 1) throw InputError("a bracket is not closed");
    close(text.size());
    return points;
}

std::optional<Vec> read_point(Section& section, std::string_view key, int dims) {
    const std::string text = section.text(key);
    std::optional<Vec> point;
    if (text.empty()) return point;
    section.blaming(key, [&] {
        const std::vector<Vec> points = parse_points(text, dims, section.scope());
        if (points.size() != 1) throw InputError("it must be one point");
        point = points[0];
        section.resolve(key, fmt::format("({})", fmt::join(std::span(*point).first(dims), ", ")));
    });
    return point;
}

}  // namespace hexflux
