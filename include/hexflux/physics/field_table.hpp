#pragma once

#include "hexflux/physics/free_stream.hpp"

namespace hexflux {

/// What is known at the points where fields are evaluated.
struct FieldSite {
    Names missing = {};                      ///< The primitives that a file of averages lacks.
    std::optional<FreeStream> surface = {};  ///< On a surface, this scales Cp and Cf.
    bool is_on_host = false;
};

/// Every field that follows from the flow, for all plugins and verbs. A formula is over position,
/// time, the primitives, their gradients, and the measurements that no formula can give.
struct FieldTable {
    explicit FieldTable(const Problem& problem, const FieldSite& site = {});

    Definitions definitions;
    /// The Cartesian components. Every other field is unchanged by a turn about the axis.
    Names components;
    /// The names that mean a user's constant even on their own, as in `--field r`.
    Names yielding;
    Vec axis;  ///< Of the cylindrical fields.
};

/// The variables that the device has: x, y, z, t, the primitives, their gradients, resolution,
/// wall_distance, order, refinement and spin.
Names field_variable_names(const Equations& equations);

/// Reads the expression of each key, over the device's variables and the fields that they give.
std::vector<Expression> read_field_expressions(Section& section, const Names& keys,
                                               const Problem& problem);

}  // namespace hexflux
