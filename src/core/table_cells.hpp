#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace hexflux::cells {

// Splitting a line of a CSV file into cells, and classifying a cell's content.

using Row = std::vector<std::string_view>;

/// Fills `row` with the line's cells, without their quotes and blanks, up to the last that is not
/// empty.
void split_row(std::string_view line, char separator, Row& row);

/// A finite number, which may have a decimal comma or a typeset minus sign.
std::optional<double> value_of(std::string_view cell);

/// Text that was probably meant for a number, such as O.5, 1..2 or 1.5m. Dates and times are not.
bool is_mistyped_number(std::string_view cell);

/// Whether text starts as a spreadsheet's error value does, such as #DIV/0!.
bool starts_with_error_value(std::string_view text);

/// A mark for a missing number, such as nan or n/a.
bool is_missing_number(std::string_view cell);

/// Such as m/s, kPa, - or anything in brackets.
bool is_unit(std::string_view cell);

}  // namespace hexflux::cells
