#include "hexflux/core/number_table.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <regex>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kSeparators = ";\t, ";

Names cells_of(std::string_view line, char separator) {
    Names cells(1);
    bool quoted = false;
    for (const char c : line) {
        if (c == '"') {
            quoted = !quoted;
        } else if (c == separator && !quoted) {
            cells.emplace_back();
        } else {
            cells.back() += c;
        }
    }
    for (std::string& cell : cells) cell = std::string(trim(cell));
    if (separator == ' ') std::erase(cells, "");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

std::optional<double> cell_value(std::string cell) {
    std::replace(cell.begin(), cell.end(), ',', '.');
    const auto value = parse_number(cell);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

// The separator that makes a row of two or more numbers of this line.
std::optional<char> separator_of(std::string_view line) {
    for (const char separator : kSeparators) {
        Names cells = cells_of(line, separator);
        std::erase(cells, "");
        const auto is_number = [](const std::string& cell) { return cell_value(cell).has_value(); };
        if (cells.size() > 1 && std::all_of(cells.begin(), cells.end(), is_number))
            return separator;
    }
    return std::nullopt;
}

bool is_blank(std::string_view line) {
    return line.find_first_not_of(";\t, \"") == std::string_view::npos;
}
bool is_comment(std::string_view line) {
    return trim(line).starts_with('#');
}

class TableReader {
public:
    TableReader(const std::string& file, char separator, std::string_view first_row)
        : file_(file), separator_(separator) {
        const Names cells = cells_of(first_row, separator);
        while (cells[margin_].empty()) ++margin_;
        table_.columns.resize(cells.size() - margin_);
    }

    /// Whether a line above the first whole row is a faulty row, and not a title or the header.
    bool is_row(std::string_view line) const {
        const Names row = cells(line);
        return !row.empty() && (cell_value(row[0]) || (row[0].empty() && cell_value(row.back())));
    }

    void header(std::string_view line) {
        const Names names = cells(is_comment(line) ? trim(line).substr(1) : line);
        if (names.size() == table_.columns.size()) table_.names = names;
    }

    void row(std::string_view line, size_t number) {
        const Names row = cells(line);
        if (row.size() != table_.columns.size()) {
            throw InputError("{}:{}: '{}' has {}, where the other rows have {}", file_, number,
                             excerpt(line), counted(std::ssize(row), "cell"),
                             table_.columns.size());
        }
        for (size_t i = 0; i < row.size(); ++i) table_.columns[i].push_back(value(row[i], number));
        table_.lines.push_back(number);
    }

    NumberTable finish() {
        if (!grouped_.empty() && !decimal_comma_) {
            throw InputError(
                "{} has a decimal comma or a thousands separator; write decimals with a point, and "
                "no separators",
                grouped_);
        }
        return std::move(table_);
    }

private:
    Names cells(std::string_view line) const {
        Names all = cells_of(line, separator_);
        for (size_t i = 0; i < margin_ && !all.empty() && all[0].empty(); ++i)
            all.erase(all.begin());
        return all;
    }

    double value(const std::string& cell, size_t number) {
        const auto parsed = cell_value(cell);
        if (!parsed) throw InputError("{}:{}: '{}' is not a number", file_, number, excerpt(cell));
        if (cell.find(',') != std::string::npos) {
            static const std::regex thousands(R"([-+]?[1-9]\d{0,2},\d{3})");
            if (!std::regex_match(cell.substr(0, 9), thousands)) {
                decimal_comma_ = true;
            } else if (grouped_.empty()) {
                grouped_ = fmt::format("{}:{}: '{}'", file_, number, cell);
            }
        }
        return *parsed;
    }

    const std::string& file_;
    char separator_;
    size_t margin_ = 0;    // Empty columns at the left of a spreadsheet.
    std::string grouped_;  // The first cell like 1,234, which only another cell can explain.
    bool decimal_comma_ = false;
    NumberTable table_;
};

}  // namespace

NumberTable parse_number_table(std::string_view text, const std::string& file) {
    const auto lines = split_lines(text);
    for (size_t first = 0; first < lines.size(); ++first) {
        const auto separator = separator_of(lines[first]);
        if (!separator) continue;
        TableReader reader(file, *separator, lines[first]);
        size_t top = first;
        while (top > 0 && (is_blank(lines[top - 1]) ||
                           (!is_comment(lines[top - 1]) && reader.is_row(lines[top - 1]))))
            --top;
        if (top > 0) reader.header(lines[top - 1]);
        for (size_t i = top; i < lines.size(); ++i) {
            if (!is_blank(lines[i]) && !is_comment(lines[i])) reader.row(lines[i], i + 1);
        }
        return reader.finish();
    }
    throw InputError(
        "{}: no row is all numbers; it must be a CSV file in UTF-8, with two or more columns and "
        "none of text",
        file);
}

}  // namespace hexflux
