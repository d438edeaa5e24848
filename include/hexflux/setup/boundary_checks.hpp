#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// Records a fault for a point vortex in anything but a steady flow round a lone 2D body.
void refuse_misplaced_vortex(Config& config, const Case& setup, const Surroundings& surroundings);

// These look at the boundaries' values at the first time. Every rank must call them.

/// Warns of an inlet whose total pressure is below the pressure at every exit, with nothing between
/// them that could pump the gas.
void check_total_pressures(const Communicator& comm, const Case& setup, Faults& faults);

/// Records a fault for an inlet whose angles point out of the domain all over it.
void check_inlet_angles(const Communicator& comm, const Case& setup, Faults& faults);

/// Reports each wall whose given velocity has a part along its normal, which carries mass through.
void report_crossed_walls(const Communicator& comm, const Case& setup);

}  // namespace hexflux
