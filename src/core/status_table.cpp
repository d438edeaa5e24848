#include "hexflux/core/status_table.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/error.hpp"
#include "table_cells.hpp"
#include "table_layout.hpp"

namespace hexflux {
namespace {

Names cells_in(std::string_view line, char separator) {
    cells::Row row;
    cells::split_row(line, separator, row);
    return {row.begin(), row.end()};
}

void find_number_columns(StatusTable& table, const std::string& file) {
    for (size_t c = 0; c < table.header.size(); ++c) {
        std::vector<double> column;
        for (size_t r = 0; r < table.rows.size(); ++r) {
            const std::string& cell = table.rows[r][c];
            const std::optional<double> value = cells::value_of(cell);
            if (value || cell.empty() || cells::is_missing_number(cell)) {
                column.push_back(value.value_or(NAN));
            } else if (cells::is_mistyped_number(cell) &&
                       table.header[c].find('.') == std::string::npos &&
                       std::ranges::any_of(table.rows, [&](const Names& row) {
                           return cells::value_of(row[c]).has_value();
                       })) {
                throw InputError("{}:{}: '{}' is not a number", file, table.numbers.lines[r],
                                 excerpt(cell));
            }
        }
        if (column.size() < table.rows.size()) {
            table.numbers.text_names.push_back(table.header[c]);
            continue;
        }
        table.numbers.names.push_back(table.header[c]);
        table.numbers.numbers.push_back(c + 1);
        table.numbers.columns.push_back(column);
    }
}

}  // namespace

std::optional<StatusTable> parse_status_table(std::string_view text, const std::string& file) {
    constexpr size_t kMostTitleLines = 20;
    if (text.find("status") == std::string_view::npos) return std::nullopt;
    const std::vector<std::string_view> lines = split_lines(text);
    for (size_t first = 0; first < std::min(lines.size(), kMostTitleLines); ++first) {
        for (const char separator : {';', '\t', ','}) {
            StatusTable table{cells_in(lines[first], separator), {}, {}};
            if (table.header.size() < 2 || !contains(table.header, "status")) continue;
            if (contains(table.header, "t") || contains(table.header, "time")) return std::nullopt;
            for (size_t line = first + 1; line < lines.size(); ++line) {
                if (holds_no_row(lines[line])) continue;
                Names& row = table.rows.emplace_back(cells_in(lines[line], separator));
                if (row.size() > table.header.size())
                    throw InputError("{}:{}: this row has {}, and the header has {}", file,
                                     line + 1, counted(std::ssize(row), "cell"),
                                     table.header.size());
                row.resize(table.header.size());
                table.numbers.lines.push_back(line + 1);
            }
            find_number_columns(table, file);
            return table;
        }
    }
    return std::nullopt;
}

}  // namespace hexflux
