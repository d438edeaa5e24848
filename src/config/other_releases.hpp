#pragma once

#include "hexflux/config/ini.hpp"
#include "hexflux/expr/expression.hpp"

namespace hexflux {

/// Rewrites the keys that other releases of PyFR spell differently from 3.1, and warns with the
/// form of 3.1. A key that has no such form is refused, with the reason.
void translate_other_releases(Ini& ini, const Scope& constants, Faults& faults);

}  // namespace hexflux
