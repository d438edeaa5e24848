#pragma once

#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// The sizes of a uniform stream's variables.
struct StreamScales {
    double density;
    double speed;
    double pressure;

    bool operator==(const StreamScales&) const = default;
};

/// Returns nothing unless the open boundaries give all three.
std::optional<StreamScales> stream_scales(const Problem& problem);

/// Carries a conservative state from a flow in one stream to a like flow in another. It keeps the
/// speed and the entropy relative to the stream's, and for small changes the pressure coefficient.
State in_other_stream(const State& state, const Problem& problem, const StreamScales& from,
                      const StreamScales& to);

}  // namespace hexflux
