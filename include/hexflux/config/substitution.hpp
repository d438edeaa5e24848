#pragma once

#include <string>

#include "hexflux/config/ini.hpp"

namespace hexflux {

/// An entry's value with %(name)s, %% and $VARIABLE replaced. Names come from the entry's section
/// and then from [DEFAULT], which may be null, and are marked as used. Throws an InputError.
std::string substituted_value(IniEntry& entry, IniSection* section, IniSection* defaults);

}  // namespace hexflux
