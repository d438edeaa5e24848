#pragma once

#include <set>
#include <string_view>

namespace hexflux {

/// Views of the names that a piece of our OpenCL C gives a meaning outside its functions.
struct Declarations {
    std::set<std::string_view> macros;
    std::set<std::string_view> names;  ///< Functions, types, constants and enumerators.
};

Declarations declarations_in(std::string_view text);

}  // namespace hexflux
