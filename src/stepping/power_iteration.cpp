#include "hexflux/stepping/power_iteration.hpp"

#include <cmath>
#include <utility>

namespace hexflux {

namespace {

// A mode at a wall may take fifty rounds to stand out from the noise, while the growth seems to
// have settled a fifth lower. In a short duct the noise has left by then, and the eigenvalues that
// remain are half of what the step must follow. So the greatest growth of any span counts.
constexpr int kSpans = 6;
// The growth swings if the greatest eigenvalues are complex, so it is averaged over a span.
constexpr int kRoundsInSpan = 12;

// The regions of stability are like a disc about the point that is this fraction of the way along
// their real axis. So the spectrum is measured from there, which leaves a real eigenvalue as it is.
constexpr double kCentre = 0.35;

std::vector<std::int32_t> element_seeds(const Block& block) {
    std::vector<std::int32_t> seeds;
    for (int position = 0; position < block.layout.positions(); ++position) {
        const int element = block.layout.last_element_up_to(position);
        seeds.insert(seeds.end(), {static_cast<std::int32_t>(block.mesh.indices[element]),
                                   block.mesh.level_of(element)});
    }
    return seeds;
}

Program iteration_program(Block& block) {
    return block.device.build(block.gas_program("power iteration")
                                  .define("GROUP_SIZE", block.plan.small_group)
                                  .include("common/hash.cl")
                                  .include("common/points.cl")
                                  .include("common/point_scales.cl")
                                  .include("fr/power_iteration.cl"));
}

}  // namespace

PowerIteration::PowerIteration(System& system, Vector& workspace)
    : system_(system),
      disturbed_(workspace),
      sizes_(system.blocks().device.reals("disturbances", system.blocks().mesh.level_count)),
      shifts_(system.blocks().device.reals("shifts", sizes_.size())) {
    for (Block& block : system.blocks()) {
        const Program program = iteration_program(block);
        parts_.push_back({block.device.upload("seeds", element_seeds(block)),
                          {block.device, program, "disturb"},
                          {block.device, program, "respond"}});
    }
}

std::vector<double> PowerIteration::spectral_radii(double time,
                                                   const std::vector<double>& estimated,
                                                   double disturbance) {
    Blocks& blocks = system_.blocks();
    const auto launch = [&](Kernel& kernel, const Block& block, int vectors_moved) {
        kernel.input("state", system_.state()[block]).output("change", disturbed_[block]);
        block.launch_on_points(kernel, vectors_moved);
    };
    Vector& rate = system_.spare();
    Vector& disturbed_rate = system_.scratch();
    system_.rate(time, system_.state(), rate);
    std::vector<double> factors(blocks.mesh.level_count, disturbance);
    std::vector<double> radii(factors.size());
    std::vector<double> shifts(factors.size());
    std::vector<double> growth(factors.size(), 1);
    blocks.device.write(shifts_, 0, shifts);
    for (int round = 0; round < kSpans * kRoundsInSpan; ++round) {
        blocks.device.write(sizes_, 0, factors);
        for (const Block& block : blocks) {
            Part& part = parts_[block.number];
            part.disturb.input("seeds", part.seeds)
                .bind("first", round == 0 ? 1 : 0)
                .input("sizes", sizes_);
            launch(part.disturb, block, 3);
        }
        system_.rate(time, disturbed_, disturbed_rate);
        for (const Block& block : blocks) {
            Kernel& respond = parts_[block.number].respond;
            respond.input("disturbed_rate", disturbed_rate[block])
                .input("rate", rate[block])
                .input("seeds", parts_[block.number].seeds)
                .input("shifts", shifts_);
            launch(respond, block, 4);
        }
        // The greatest size finds a stiff spot long before a sum over the mesh would.
        const std::vector<double> sizes = blocks.level_maxima([&](const Block& block) {
            return FieldRow{disturbed_[block], 1, 0, static_cast<int>(block.state_width())};
        });
        for (size_t level = 0; level < sizes.size(); ++level) {
            factors[level] = disturbance / sizes[level];
            growth[level] *= std::pow(sizes[level] / disturbance, 1.0 / kRoundsInSpan);
        }
        if ((round + 1) % kRoundsInSpan != 0) continue;
        for (size_t level = 0; level < sizes.size(); ++level) {
            const double found = std::exchange(growth[level], 1) + shifts[level];
            // The first span only places the shift, as its growth is not yet any mode's.
            if (round >= kRoundsInSpan)
                radii[level] = std::max(found, std::min(radii[level], estimated[level]));
            shifts[level] = kCentre * std::max(found, radii[level]);
        }
        blocks.device.write(shifts_, 0, shifts);
    }
    return radii;
}

}  // namespace hexflux
