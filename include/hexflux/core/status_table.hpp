#pragma once

#include <optional>

#include "hexflux/core/number_table.hpp"

namespace hexflux {

/// A table with a row for each run and a column called status, as a sweep or a study writes.
struct StatusTable {
    Names header;
    std::vector<Names> rows;
    /// The columns that hold no text. A cell that is empty or nan is NaN.
    NumberTable numbers;
};

/// Returns nothing for any other kind of table, such as one that has a time.
std::optional<StatusTable> parse_status_table(std::string_view text, const std::string& file);

}  // namespace hexflux
