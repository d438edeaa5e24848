#include "hexflux/adapt/mode_decay.hpp"

#include "hexflux/physics/free_stream.hpp"

namespace hexflux {

namespace {

// From one order to the next, modes are taken to decay no faster than the first ratio. The slopes
// alone show no decay, and are given the second.
constexpr double kFastestDecay = 0.05;
constexpr double kDecayOfSlopes = 0.1;

// Mach numbers below which the speed no longer sets the scales of the velocity and the pressure.
constexpr double kLeastMach = 1e-6;
constexpr double kLeastMachOfPressure = 0.01;

/// Replaces the energies of an element's modes of each order, up to its own, by its errors.
void to_errors(int own_order, std::span<double> values) {
    std::array<double, kHighestOrder + 1> sizes{};  // From order 1.
    const auto decay_after = [&](int shell) {
        if (shell == 0) return kDecayOfSlopes;
        return std::fmax(kFastestDecay, std::fmin(1, sizes[shell] / sizes[shell - 1]));
    };
    for (int shell = 0; shell < std::ssize(values); ++shell)
        sizes[shell] = shell < own_order ? std::sqrt(values[shell])
                                         : sizes[shell - 1] * decay_after(shell - 1);
    // An order is judged by what it would predict for itself too, or it would be raised again.
    double dropped = 0;
    for (auto shell = static_cast<int>(values.size()); shell-- > 0;) {
        values[shell] =
            static_cast<float>(std::max(std::sqrt(dropped), sizes[shell] * decay_after(shell)));
        if (shell < own_order) dropped += sizes[shell] * sizes[shell];
    }
}

}  // namespace

ModeDecay::ModeDecay(System& system)
    : system_(system),
      places_(system.blocks().mesh, [&](const Shape&) { return system.problem().order; }),
      scales_(system.blocks().device.reals("scales of modes", system.problem().variables())) {
    for (Block& block : system.blocks()) gauges_.emplace_back(block);
    system.blocks().compile_vector_kernels();
}

std::vector<double> ModeDecay::scales() {
    Blocks& blocks = system_.blocks();
    const Problem& problem = blocks.problem;
    const int energy = problem.equations().energy();
    const auto greatest = [&](int v) { return blocks.max(system_.state().row(v)); };
    const FreeStream stream = completed({}, problem);
    const double density = stream.density ? *stream.density : greatest(0);
    const double pressure =
        stream.pressure ? *stream.pressure : (problem.gas.gamma - 1) * greatest(energy);
    const double sound = std::sqrt(problem.gas.gamma * pressure / density);
    double speed = stream.speed.value_or(0);
    const bool has_stream = speed > 0;
    for (int v = 1; v < energy && !has_stream; ++v) speed = std::max(speed, greatest(v) / density);
    speed = std::max(speed, kLeastMach * sound);

    std::vector<double> all(energy + 1, speed);
    all.front() = density;
    all.back() = density * speed * std::clamp(speed, kLeastMachOfPressure * sound, sound);
    for (int v = energy + 1; v < problem.variables(); ++v) {
        const double size = greatest(v) / density;
        all.push_back(size > 0 ? size : 1);
    }
    return all;
}

std::vector<double> ModeDecay::errors() {
    Blocks& blocks = system_.blocks();
    blocks.device.write(scales_, 0, scales());
    std::vector<double> values(places_.size());
    for (const Block& block : blocks) {
        gauges_[block.number].measure(system_.state()[block], scales_, places_, values);
        for (const int element : block.layout.elements)
            to_errors(block.problem.order, places_.of(values, element));
    }
    return values;
}

}  // namespace hexflux
