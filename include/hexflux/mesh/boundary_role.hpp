#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "hexflux/core/vec.hpp"

namespace hexflux {

/// What a mesh's maker says that a boundary is. A name alone never gives it a role.
enum class BoundaryRole : std::uint8_t {
    wall,
    slip_wall,
    ground,  ///< A no-slip wall that is no part of the body.
    tunnel,  ///< Slip walls that are no part of the body.
    symmetry,
    far_field,
    inlet,
    outlet,
    supersonic_outlet
};

/// By the boundary's name.
using BoundaryRoles = std::map<std::string, BoundaryRole>;

/// What a mesh's maker says the defaults of `length` and `centre` in [free-stream] are.
struct ReferenceChord {
    double length;
    Vec centre;
};

/// As files spell it, such as "far-field".
std::string name_of(BoundaryRole role);
/// Returns nothing for a role that this release does not know.
std::optional<BoundaryRole> role_named(std::string_view name);

}  // namespace hexflux
