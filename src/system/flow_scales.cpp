#include "hexflux/system/flow_scales.hpp"

#include "hexflux/physics/free_stream.hpp"

namespace hexflux {

namespace {

// Mach numbers below which the speed no longer sets the scales of the velocity and the pressure.
constexpr double kLeastMachOfSpeed = 1e-6;
constexpr double kLeastMachOfPressure = 0.01;

}  // namespace

std::vector<double> flow_scales(System& system) {
    Blocks& blocks = system.blocks();
    const Problem& problem = blocks.problem;
    const int energy = problem.equations().energy();
    const auto greatest = [&](int v) { return blocks.max(system.state().row(v)); };
    const FreeStream stream = completed({}, problem);
    const double density = stream.density ? *stream.density : greatest(0);
    const double pressure =
        stream.pressure ? *stream.pressure : (problem.gas.gamma - 1) * greatest(energy);
    const double sound = std::sqrt(problem.gas.gamma * pressure / density);
    double speed = stream.speed.value_or(0);
    const bool has_stream = speed > 0;
    for (int v = 1; v < energy && !has_stream; ++v) speed = std::max(speed, greatest(v) / density);
    speed = std::max(speed, kLeastMachOfSpeed * sound);

    std::vector<double> all(energy + 1, speed);
    all.front() = density;
    all.back() = density * speed * std::clamp(speed, kLeastMachOfPressure * sound, sound);
    for (int v = energy + 1; v < problem.variables(); ++v) {
        const double size = greatest(v) / density;
        all.push_back(size > 0 ? size : 1);
    }
    return all;
}

}  // namespace hexflux
