#pragma once

#include "hexflux/core/files.hpp"
#include "hexflux/core/number_table.hpp"

namespace hexflux {

/// Reads any plugin's CSV or HDF5 file, even one that is still being written, as a CSV file's
/// named columns. `dataset` is needed for an HDF5 file that has several histories.
NumberTable read_history_table(const Path& file, const std::string& dataset);

/// The columns that are asked for. Each request is a list of names, expressions of the columns, or
/// NAME=EXPRESSION. Expressions are added to the table, so a later one may use an earlier one.
std::vector<size_t> choose_columns(NumberTable& table, const Names& requests, const Path& file);

}  // namespace hexflux
