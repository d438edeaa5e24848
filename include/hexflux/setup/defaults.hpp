#pragma once

#include "hexflux/physics/problem.hpp"
#include "hexflux/setup/surroundings.hpp"
#include "hexflux/stepping/settings.hpp"

// What a case leaves out is supplied to its Config before anything else reads that. So every
// reader, and the resolved text that a snapshot holds, sees a whole case in the usual keys.
namespace hexflux {

/// Supplies the equations and the scheme and, from [free-stream], the gas, the initial state and
/// the boundaries. `restart_fields` are those of the snapshot that a restart was given.
void supply_defaults(Config& config, const Surroundings& surroundings, const Names& restart_fields);

/// Gives each fluidforce section the stream's reference values and wind axes.
void supply_references(Config& config, const Problem& problem, const Surroundings& surroundings);

/// Gives a free stream's run in time a writer of its first and last states, if it has no writer.
void supply_writer(Config& config, const Problem& problem, const TimeSettings& time,
                   const Path& ini);

// The rest are their parts.

struct StreamModel {
    bool viscous;
    bool turbulent;
};

/// Supplies `up` in [free-stream], if the mesh shows it.
void supply_up(Config& config, const Surroundings& surroundings);
/// Where the stream flows. Between total conditions and a back pressure, it may reach any speed.
enum class Passage { closed, open, driven_by_pressure };

/// Supplies the boundaries' types, and the stream's state wherever a section needs one.
Passage supply_state(Config& config, const Surroundings& surroundings, const Gas& gas,
                     const Stream& stream, const StreamModel& model);

/// These two read [free-stream].
Vec moment_centre(Section& stream, int dims);
/// Returns nothing if neither the section nor the mesh gives an area.
std::optional<double> reference_area(Section& stream, const Surroundings& surroundings);

/// A number as it is supplied, without the round-off in its last digits.
std::string supplied_text(double value);
std::string supplied_text(const Vec& point, int dims);

/// Opens one of the sections of problem_schemas().
Section open_problem_section(Config& config, const std::string& name);

}  // namespace hexflux
