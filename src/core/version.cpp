#include "hexflux/core/version.hpp"

namespace hexflux {

std::string_view version() {
    return HEXFLUX_VERSION;
}

}  // namespace hexflux
