#pragma once

#include <string>

#include "hexflux/config/ini.hpp"

namespace hexflux {

/// Returns an entry's value without enclosing quotes, and with %(name)s, %% and $VARIABLE expanded.
/// Names are looked up in the entry's section and then in [DEFAULT], which may be null, and are
/// marked as used. With `bare`, which is for every value but free text, ';' and '#' start a comment
/// even without a space before them. Throws an InputError, which with `suggests` names the nearest
/// key to an unknown one.
std::string substituted_value(IniEntry& entry, IniSection* section, IniSection* defaults, bool bare,
                              bool suggests = true);

}  // namespace hexflux
