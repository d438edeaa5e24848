#pragma once

#include "hexflux/physics/problem.hpp"
#include "hexflux/setup/surroundings.hpp"

namespace hexflux {

/// How the loads on a body become coefficients.
struct Coefficients {
    std::vector<size_t> body;  ///< Its walls, by their numbers among the boundaries.
    double dynamic_pressure;
    std::optional<double> pressure;  ///< The ambient one, if the case gives it.
    double area;                     ///< Of the full circle, if the mesh is a sector.
    bool is_area_assumed = false;
    Vec drag;
    std::optional<Vec> lift = {};  ///< Absent if nothing says which way is up.
    bool has_side_force = false;
    std::optional<Vec> centre = {};  ///< Of the pitching moment, if there is to be one.
    double length = 1;
};

/// Zones that share faces, and so turn together.
struct BladeRow {
    std::string name;
    bool turns;
    std::vector<size_t> ends;   ///< Its open boundaries, and its sides of interfaces.
    std::vector<size_t> rotor;  ///< Its walls that turn.
};

/// What a case's Answer is to give. Boundaries go by their numbers.
struct Question {
    std::optional<Coefficients> coefficients;
    std::vector<size_t> inlets;
    std::vector<size_t> outlets;  ///< Empty if gas also leaves by a far field.
    std::vector<size_t> rotor;    ///< The walls that turn with the frame.
    std::optional<Sector> sector;
    std::vector<BladeRow> rows = {};  ///< Empty unless there are several, of which some turn.
};

/// Follows the reading of the problem and the plugins.
Question read_question(Config& config, const Problem& problem, const Surroundings& surroundings);

}  // namespace hexflux
