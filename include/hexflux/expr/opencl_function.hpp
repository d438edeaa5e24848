#pragma once

#include <string>
#include <vector>

#include "hexflux/expr/expression.hpp"

namespace hexflux {

/// Expressions printed as OpenCL C. Only numbers and our own names are printed, so a user's text
/// never reaches the compiler.
struct OpenclFunction {
    /// In the tables, other numbers need no compiling: a new angle of attack, say.
    enum class Numbers { in_tables, in_source };

    /// Defines  void NAME(const T* variables, global const real* tables, T* results).
    /// Its tables are appended to `earlier`, the tables of other functions in the same program.
    OpenclFunction(std::string_view name, const std::vector<Expression>& expressions,
                   std::vector<double> earlier = {}, Numbers numbers = Numbers::in_tables);

    /// A text that differs between expressions, unless only in the samples of a table(). Snapshots
    /// keep its digest.
    static std::string identity(const std::vector<Expression>& expressions,
                                std::vector<double> earlier = {});

    std::string source;
    std::vector<double> tables;  ///< The contents of the `tables` argument.
};

}  // namespace hexflux
