#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// Columns of numbers from a CSV file.
struct NumberTable {
    Names names;  ///< Empty when the file has no header.
    std::vector<std::vector<double>> columns;
    std::vector<size_t> lines;  ///< Each row's line in the file.
};

/// Reads cells separated by commas, semicolons, tabs or spaces. Titles above the header, comments
/// and empty rows are skipped. Decimal commas are taken where commas do not separate cells.
NumberTable parse_number_table(std::string_view text, const std::string& file);

}  // namespace hexflux
