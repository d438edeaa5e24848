#pragma once

#include <string_view>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// An operator or a function, defined once for the host and for devices.
struct Operation {
    std::string_view name;
    int arity;
    double (*apply)(double, double);
    std::string_view opencl;  ///< A format string over the operands.
};

/// Returns null for an unknown name. Operators are named by their symbols, and negation is
/// "negate".
const Operation* find_operation(std::string_view name);

/// The names that a user may call.
Names function_names();

}  // namespace hexflux
