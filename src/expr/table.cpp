#include "hexflux/expr/table.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/error.hpp"
#include "hexflux/core/number_table.hpp"

namespace hexflux {

namespace {

size_t column_index(const NumberTable& csv, const std::optional<std::string>& column,
                    const std::string& file) {
    if (!column) {
        if (csv.columns.size() == 2) return 1;
        throw InputError("{} has {} columns{}; choose one by name or number, as in table({}, y, 2)",
                         file, csv.columns.size(),
                         csv.names.empty() ? "" : " (" + abridged(csv.names) + ")", file);
    }
    const bool is_name = contains(csv.names, *column);
    for (size_t i = 0; i < csv.columns.size() && !is_name; ++i) {
        if (std::to_string(csv.numbers[i]) == *column) return i;
    }
    return csv.column_named(*column, file);
}

}  // namespace

double Table::operator()(double argument) const {
    if (std::isnan(argument)) return argument;
    const auto above = std::upper_bound(arguments.begin() + 1, arguments.end() - 1, argument);
    const size_t i = above - arguments.begin() - 1;
    const double along =
        std::clamp((argument - arguments[i]) / (arguments[i + 1] - arguments[i]), 0.0, 1.0);
    return values[i] + along * (values[i + 1] - values[i]);
}

Table read_table(const Path& file, const std::optional<std::string>& column) {
    const NumberTable csv = parse_number_table(read_file(file), file.string());
    const size_t chosen = column_index(csv, column, file.string());
    Table table{csv.columns[0], csv.columns[chosen]};
    if (!csv.names.empty()) {
        table.argument_name = csv.names[0];
        table.value_name = csv.names[chosen];
    }
    if (table.arguments.size() < 2) throw InputError("{} needs at least two rows", file.string());

    const bool falling = table.arguments.back() < table.arguments.front();
    for (size_t i = 1; i < table.arguments.size(); ++i) {
        const double rise = table.arguments[i] - table.arguments[i - 1];
        if (falling ? rise >= 0 : rise <= 0) {
            throw InputError(
                "{}:{}: {} follows {}; the first column must be sorted, without repeats",
                file.string(), csv.lines[i], table.arguments[i], table.arguments[i - 1]);
        }
    }
    if (falling) {
        std::reverse(table.arguments.begin(), table.arguments.end());
        std::reverse(table.values.begin(), table.values.end());
    }
    return table;
}

}  // namespace hexflux
