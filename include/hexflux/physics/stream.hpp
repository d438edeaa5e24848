#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/physics/gas.hpp"

namespace hexflux {

/// The uniform state that [free-stream] gives.
struct Stream {
    double mach;
    double speed;
    double density;
    double pressure;
    double temperature;
    double length;  ///< The reference chord.
    Vec direction;
    std::optional<Vec> lift;  ///< Its direction, unless nothing says which way is up.
    /// The time in which it passes that length, unless the length is a default of one metre.
    std::optional<double> passage;

    Vec velocity() const { return speed * direction; }
    double dynamic_pressure() const { return 0.5 * density * speed * speed; }
};

const SectionSchema& stream_schema();

/// Returns nothing if there is no [free-stream]. It follows supply_defaults(), which fills in the
/// gas constant, T, p and `up`.
std::optional<Stream> read_stream(Config& config, const Gas& gas, int dims);

}  // namespace hexflux
