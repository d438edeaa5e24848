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

/// The first column of a CSV file against another, chosen by its name or its number from 1.
/// The choice may be left out when there are only two columns of numbers.
Table read_table(const Path& file, const std::optional<std::string>& column);

}  // namespace hexflux
