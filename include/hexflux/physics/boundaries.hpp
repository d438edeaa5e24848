#pragma once

#include <optional>

#include "hexflux/config/config.hpp"

namespace hexflux {

struct BoundaryType {
    static constexpr int kOpen = 1;           ///< The LDG penalty applies.
    static constexpr int kNoSlip = 2;         ///< The viscous flux sees the wall's velocity.
    static constexpr int kInnerGradient = 4;  ///< Without it, there is no viscous flux.
    static constexpr int kAdiabatic = 8;
    static constexpr int kMirror = 16;  ///< The viscous flux is the mean of its own mirror image.

    std::string name;
    std::string kernel;  ///< Its file in kernels/boundary.
    int traits;
    std::string help;
    std::vector<Key> given;  ///< In the order that the kernel takes them.
    std::vector<Key> other_keys = {};
};

const std::vector<BoundaryType>& boundary_types();

/// Steers a boundary's pressure until the mass flow out through it is `target`.
struct MassFlowSettings {
    double target = 0;
    double smoothing = 1;
    double gain = 0;
    double start = 0;
    int interval = 1;
    double initial_pressure = 0;
    Path file;  ///< May be empty.
};

struct BoundaryCondition {
    static constexpr int kMostGiven = 5;

    std::string name;
    const BoundaryType* type = nullptr;
    /// Over position, time and then the steered pressure.
    std::vector<Expression> given = {};
    std::optional<MassFlowSettings> mass_flow = {};
    std::string place = {};  ///< In the INI file.
};

inline constexpr std::string_view kBoundaryPrefix = "soln-bcs-";

/// The conditions of a mesh's boundaries, in order.
std::vector<BoundaryCondition> read_boundaries(Config& config, const Names& names, int dims,
                                               bool viscous);

/// One for each type.
const std::vector<SectionSchema>& boundary_schemas();

}  // namespace hexflux
