#include "hexflux/adapt/mode_decay.hpp"

#include "hexflux/system/flow_scales.hpp"

namespace hexflux {

namespace {

// Beyond an element's order, its modes are taken to go on decaying by their last ratio, within
// these bounds. The slopes alone show no decay, and are given the third.
constexpr double kFastestDecay = 0.05;
constexpr double kSlowestDecay = 0.5;
constexpr double kDecayOfSlopes = 0.1;

}  // namespace

double error_at_order(std::span<const double> sizes, int order) {
    const int last = std::min(order, static_cast<int>(sizes.size()));
    const double decay =
        last == 1
            ? kDecayOfSlopes
            : std::fmax(kFastestDecay, std::fmin(kSlowestDecay, sizes[last - 1] / sizes[last - 2]));
    double foretold = sizes[last - 1];
    for (int beyond = last; beyond <= order; ++beyond) foretold *= decay;
    double dropped = 0;
    for (const double size : sizes.subspan(last)) dropped += size * size;
    // An order is judged by what it would foretell for itself too, or it would be raised again.
    return std::max(std::sqrt(dropped), foretold);
}

ModeDecay::ModeDecay(System& system)
    : system_(system),
      places_(system.blocks().mesh, [&](const Shape&) { return system.problem().order; }),
      scales_(system.blocks().device.reals("scales of modes", system.problem().variables())) {
    for (Block& block : system.blocks()) gauges_.emplace_back(block);
    system.blocks().compile_vector_kernels();
}

std::vector<double> ModeDecay::sizes() {
    Blocks& blocks = system_.blocks();
    blocks.device.write(scales_, 0, flow_scales(system_));
    std::vector<double> values(places_.size());
    for (const Block& block : blocks)
        gauges_[block.number].measure(system_.state()[block], scales_, places_, values);
    for (double& value : values) value = std::sqrt(static_cast<float>(value));
    return values;
}

}  // namespace hexflux
