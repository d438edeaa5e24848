#pragma once

#include <string_view>

namespace hexflux {

std::string_view version();

}  // namespace hexflux
