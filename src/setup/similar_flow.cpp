#include "hexflux/setup/similar_flow.hpp"

#include <cmath>

#include "hexflux/physics/free_stream.hpp"

namespace hexflux {

std::optional<StreamScales> stream_scales(const Problem& problem) {
    const FreeStream stream = completed({}, problem);
    if (!stream.density || !stream.speed || !stream.pressure) return std::nullopt;
    return StreamScales{*stream.density, *stream.speed, *stream.pressure};
}

State in_other_stream(const State& state, const Problem& problem, const StreamScales& from,
                      const StreamScales& to) {
    const auto mach_squared = [](const StreamScales& stream) {
        return stream.density * stream.speed * stream.speed / stream.pressure;
    };
    const double growth = mach_squared(to) / mach_squared(from);
    // The power keeps a deep suction positive.
    const auto scaled = [&](double ratio) {
        return ratio > 1 ? 1 + growth * (ratio - 1) : std::pow(ratio, growth);
    };
    State w = problem.gas.primitive(state, problem.dims);
    for (int axis = 1; axis <= problem.dims; ++axis) w[axis] *= to.speed / from.speed;
    double& pressure = w[problem.equations().energy()];
    const double ratio = pressure / from.pressure;
    pressure = to.pressure * scaled(ratio);
    w[0] *= to.density / from.density * std::pow(scaled(ratio) / ratio, 1 / problem.gas.gamma);
    return problem.gas.conservative(w, problem.dims);
}

}  // namespace hexflux
