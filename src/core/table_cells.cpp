#include "table_cells.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <regex>

#include "hexflux/core/text.hpp"

namespace hexflux::cells {

namespace {

// Longer cells are treated as text. The limit also keeps std::regex from overflowing the stack.
constexpr size_t kLongestMatched = 100;

bool matches(std::string_view cell, const std::regex& pattern) {
    return cell.size() <= kLongestMatched && std::regex_match(cell.begin(), cell.end(), pattern);
}

std::string_view bare(std::string_view cell) {
    constexpr std::string_view kNoBreakSpace = "\u00A0";
    cell = trim(cell);
    if (cell.size() > 1 && cell.front() == '"' && cell.back() == '"')
        cell = trim(cell.substr(1, cell.size() - 2));
    while (cell.starts_with(kNoBreakSpace)) cell = trim(cell.substr(kNoBreakSpace.size()));
    while (cell.ends_with(kNoBreakSpace))
        cell = trim(cell.substr(0, cell.size() - kNoBreakSpace.size()));
    return cell;
}

std::string with_plain_signs(std::string_view cell) {
    std::string plain(cell.substr(0, kLongestMatched + 1));
    std::ranges::replace(plain, ',', '.');
    for (const std::string_view minus : {"\u2212", "\u2013"}) {
        for (size_t at = plain.find(minus); at != std::string::npos; at = plain.find(minus, at))
            plain.replace(at, minus.size(), "-");
    }
    return plain;
}

}  // namespace

void split_row(std::string_view line, char separator, Row& row) {
    row.clear();
    bool quoted = false;
    size_t start = 0;
    for (size_t end = 0; end <= line.size(); ++end) {
        if (end < line.size() && line[end] == '"') quoted = !quoted;
        if (end < line.size() && (quoted || line[end] != separator)) continue;
        const std::string_view cell = bare(line.substr(start, end - start));
        if (separator != ' ' || !cell.empty()) row.push_back(cell);
        start = end + 1;
    }
    while (!row.empty() && row.back().empty()) row.pop_back();
}

std::optional<double> value_of(std::string_view cell) {
    auto value = parse_number(cell);
    if (!value && cell.size() <= kLongestMatched) value = parse_number(with_plain_signs(cell));
    return value && std::isfinite(*value) ? value : std::nullopt;
}

bool is_mistyped_number(std::string_view cell) {
    constexpr std::ptrdiff_t kMostStrayLetters = 2;
    static const std::regex date(R"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}([ T].*)?|\d+:\d\d.*)");
    static const std::regex decimal_and_more(R"(\w?[-+]?\d*\.\d+\s?\S*)");
    static const std::regex starts_as_number(R"([^A-Za-z]*\d.*|[OolI]+[.\d].*)");
    if (value_of(cell) || matches(cell, date)) return false;
    const std::string plain = with_plain_signs(cell);
    const auto strays = std::ranges::count_if(plain, [](char c) {
        return std::isalpha(static_cast<unsigned char>(c)) != 0 &&
               std::string_view("OolIeE").find(c) == std::string_view::npos;
    });
    return matches(plain, decimal_and_more) ||
           (strays <= kMostStrayLetters && matches(plain, starts_as_number));
}

bool starts_with_error_value(std::string_view text) {
    constexpr std::array kErrorValues{"#N/A",   "#DIV/0!", "#VALUE!", "#REF!",
                                      "#NAME?", "#NUM!",   "#NULL!"};
    return std::ranges::any_of(kErrorValues,
                               [&](const char* value) { return text.starts_with(value); });
}

bool is_missing_number(std::string_view cell) {
    static const std::regex mark(R"([-+]?(nan|inf|infinity)|n/?a|none|null|\?+|\*+)",
                                 std::regex::icase);
    return matches(cell, mark) || starts_with_error_value(cell);
}

bool is_unit(std::string_view cell) {
    static const std::regex unit(
        R"(\[.*\]|\(.*\)|[-=]*|1|%|)"
        R"(((1/)?((k|m|c|M|u|µ|μ)?(m|s|g|N|Pa|J|W|Hz|bar|rad)|K|°C?|deg|sec|min|ft|in|psi|lbf?))"
        R"((\^?-?\d|²|³)?([ /*.]|·)?){1,4})");
    return matches(cell, unit);
}

}  // namespace hexflux::cells
