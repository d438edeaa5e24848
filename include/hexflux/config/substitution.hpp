#pragma once

#include <string>

#include "hexflux/config/ini.hpp"

namespace hexflux {

/// An entry's value, less any quotes round it, with %(name)s, %% and $VARIABLE replaced. Names come
/// from the entry's section and then from [DEFAULT], which may be null, and are marked as used.
/// With `bare`, ';' and '#' start a comment in each piece even without a blank before them, as they
/// may anywhere but in free text. Throws an InputError, which with `suggests` offers the
/// nearest key to an unknown one.
std::string substituted_value(IniEntry& entry, IniSection* section, IniSection* defaults, bool bare,
                              bool suggests = true);

}  // namespace hexflux
