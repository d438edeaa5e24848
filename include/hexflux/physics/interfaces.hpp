#pragma once

#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

/// Two boundaries that cover one surface, and pass the flow to each other.
struct Interface {
    enum class Type : std::uint8_t { mixing_plane, sliding, frozen };

    std::string name;
    std::string place;  ///< In the INI file.
    Type type = Type::frozen;
    std::array<int, 2> sides = {};   ///< By their numbers among the boundaries.
    std::optional<Frame> axis = {};  ///< The user's, as a frame that turns at 1.

    std::string section() const;
    std::string_view type_name() const;
    bool has_mortars() const { return type != Type::mixing_plane; }
    /// What each of its sides is, as a boundary.
    const BoundaryType& side_type() const;
};

const SectionSchema& interface_schema();

/// The names of the boundaries that a case gives to its interfaces.
Names interface_boundaries(Config& config);

/// Those, and the boundaries that have a section of their own.
Names conditioned_boundaries(Config& config);

/// Leaves out any that has a fault.
std::vector<Interface> read_interfaces(Config& config, const Names& boundaries, int dims);

}  // namespace hexflux
