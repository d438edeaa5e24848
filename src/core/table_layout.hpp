#pragma once

#include <span>
#include <string>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// Where a CSV file keeps its numbers and its names.
struct TableLayout {
    char separator = ',';
    std::vector<size_t> numeric;  ///< The cells of a row that hold numbers, from 0.
    size_t first_row = 0;         ///< The line where the rows start, even if that one is faulty.
    Names header = {};            ///< Every cell of the header, if there is one.
};

/// Whether a line is a comment, is empty, or holds only dashes.
bool holds_no_row(std::string_view line);

/// Throws an InputError if no line is a row of numbers. Warns where the header is in doubt.
TableLayout layout_of(std::span<const std::string_view> lines, const std::string& file);

}  // namespace hexflux
