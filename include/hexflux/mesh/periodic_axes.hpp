#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/mesh/motion.hpp"

namespace hexflux {

const SectionSchema& periodic_schema();

/// Reads the sections [mesh-periodic-NAME].
PeriodicAxes read_periodic_axes(Config& config);

/// Reads a command line's words of the form NAME=AXIS.
PeriodicAxes parse_periodic_axes(const Names& assignments);

}  // namespace hexflux
