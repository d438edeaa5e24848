#include "hexflux/mesh/boundary_role.hpp"

#include "hexflux/core/text.hpp"

namespace hexflux {

namespace {

const Names& role_names() {
    static const Names names{"wall",      "slip-wall", "ground", "tunnel",           "symmetry",
                             "far-field", "inlet",     "outlet", "supersonic-outlet"};
    return names;
}

}  // namespace

std::string name_of(BoundaryRole role) {
    return role_names().at(static_cast<size_t>(role));
}

std::optional<BoundaryRole> role_named(std::string_view name) {
    if (!contains(role_names(), name)) return std::nullopt;
    return static_cast<BoundaryRole>(index_in(role_names(), name));
}

}  // namespace hexflux
