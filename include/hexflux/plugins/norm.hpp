#pragma once

#include <cmath>

#include <fmt/format.h>

#include "hexflux/config/config.hpp"

namespace hexflux {

/// The p of an Lp norm, from the key `norm`: infinite for the maximum, and 0 for none.
inline double read_norm(Section& section, bool allow_none) {
    const std::string text = lower(section.text("norm"));
    if (allow_none && text == "none") return 0;
    const double exponent = parse_number(text).value_or(0);
    if (!(exponent > 0))
        section.refuse("norm", fmt::format("it must be {}a number above 0, or inf",
                                           allow_none ? "none, " : ""));
    return exponent;
}

}  // namespace hexflux
