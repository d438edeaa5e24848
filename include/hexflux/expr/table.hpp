#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hexflux/core/files.hpp"

namespace hexflux {

/// A function given by samples: linear between them, and constant beyond the ends.
struct Table {
    std::vector<double> arguments;  ///< Strictly increasing.
    std::vector<double> values;
    std::string argument_name = {};  ///< From the file's header, if it has one.
    std::string value_name = {};

    double operator()(double argument) const;
};

/// Reads a function from a CSV file. The first column is the argument, and `column` selects the
/// values by name or by number from 1. It may be omitted if there are only two numeric columns.
Table read_table(const Path& file, const std::optional<std::string>& column);

}  // namespace hexflux
