#pragma once

#include "hexflux/core/text.hpp"

namespace hexflux {

/// The values that the command line gives to a key.
struct ValueList {
    Names values;
    bool is_list = false;  ///< It was written as a list or a range, even if of one value.
};

/// Reads values and ranges FIRST:LAST:STEP, separated by the commas that are outside brackets and
/// double quotes. Throws an InputError.
ValueList parse_value_list(std::string_view text);

inline constexpr size_t kMostPointsInSeries = 10000;

}  // namespace hexflux
