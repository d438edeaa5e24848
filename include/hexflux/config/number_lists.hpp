#pragma once

#include "hexflux/core/text.hpp"
#include "hexflux/expr/expression.hpp"

namespace hexflux {

/// The length of text before the first of these characters that is outside brackets, or before a
/// bracket that closes none.
size_t length_before(std::string_view text, std::string_view ends);

/// The trimmed parts between the separators that are outside brackets.
Names split_outside_brackets(std::string_view text, char separator);

/// Evaluates expressions that are separated by commas, and must be finite. Throws an InputError.
std::vector<double> evaluate_list(std::string_view text, const Scope& scope);

/// Reads lists such as "[0, 0.5]" and "range(first, last, count)", joined by +. The times are in
/// increasing order, and there is at least one. Throws an InputError.
std::vector<double> parse_times(std::string_view text, const Scope& scope);

}  // namespace hexflux
