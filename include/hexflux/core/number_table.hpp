#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// The columns of numbers in a CSV file.
struct NumberTable {
    Names names;  ///< Empty when the file has no header.
    std::vector<std::vector<double>> columns;
    std::vector<size_t> numbers;  ///< Each column's number in the file, from 1, counting text too.
    std::vector<size_t> lines;    ///< Each row's line in the file.
    Names text_names;             ///< The names of the skipped text columns.

    /// The column with exactly this name. Throws an InputError unless there is just one.
    size_t column_named(const std::string& name, const std::string& file) const;
};

/// Reads cells separated by commas, semicolons, tabs or spaces. Titles, units, comments, empty rows
/// and columns of text are skipped. Decimal commas are taken where commas do not separate cells.
/// With `growing`, the file may still be being written, so an incomplete last row is dropped.
NumberTable parse_number_table(std::string_view text, const std::string& file,
                               bool growing = false);

}  // namespace hexflux
