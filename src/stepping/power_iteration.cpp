#include "hexflux/stepping/power_iteration.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "hexflux/stepping/levels.hpp"

namespace hexflux {

namespace {

// A mode at a wall may take fifty rounds to stand out from the noise, while the growth seems to
// have settled a fifth lower. In a short duct the noise has left by then, and the eigenvalues that
// remain are half of what the step must follow. So the greatest growth of any span counts.
constexpr int kSpans = 6;
// An element's own modes have no others to stand out from.
constexpr int kSpansOfElements = 4;
// The growth swings if the greatest eigenvalues are complex, so it is averaged over a span.
constexpr int kRoundsInSpan = 12;

std::vector<std::int32_t> element_seeds(const Block& block) {
    std::vector<std::int32_t> seeds;
    for (int position = 0; position < block.layout.positions(); ++position) {
        const int element = block.layout.last_element_up_to(position);
        seeds.insert(seeds.end(),
                     {static_cast<std::int32_t>(block.mesh.indices[element]), element});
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

PowerIteration::PowerIteration(System& system, Vector& workspace, double centre)
    : system_(system),
      centre_(centre),
      disturbed_(workspace),
      sizes_(system.blocks().device.reals("disturbances", system.blocks().mesh.size())),
      shifts_(system.blocks().device.reals("shifts", sizes_.size())),
      weights_(system.blocks().device.upload("weights", std::vector(sizes_.size(), 1.0))) {
    for (Block& block : system.blocks()) {
        const Program program = iteration_program(block);
        parts_.push_back({block.device.upload("seeds", element_seeds(block)),
                          {block.device, program, "disturb"},
                          {block.device, program, "respond"}});
    }
}

void PowerIteration::weigh(const std::vector<double>& weights) {
    system_.blocks().device.write(weights_, 0, weights);
}

std::vector<double> PowerIteration::spectral_radii(double time,
                                                   const std::vector<std::int8_t>& levels,
                                                   const std::vector<double>& estimated,
                                                   double disturbance) {
    // The greatest size finds a stiff spot long before a sum over the mesh would.
    const auto gather = [&](const std::vector<double>& sizes) {
        return maxima_by_level(system_.blocks().comm, sizes, levels, estimated.size());
    };
    std::vector<int> patches(levels.begin(), levels.end());
    patches.resize(system_.blocks().mesh.size());
    return iterate(time, patches, gather, estimated, disturbance, kSpans);
}

std::vector<double> PowerIteration::radii_of_elements(double time) {
    std::vector<int> own(system_.blocks().mesh.size());
    std::iota(own.begin(), own.end(), 0);
    return iterate(time, own, std::identity(), std::vector(own.size(), HUGE_VAL), kDisturbance,
                   kSpansOfElements);
}

std::vector<double> PowerIteration::iterate(double time, const std::vector<int>& patches,
                                            const Gather& gather,
                                            const std::vector<double>& estimated,
                                            double disturbance, int spans) {
    Blocks& blocks = system_.blocks();
    const auto launch = [&](Kernel& kernel, const Block& block, int vectors_moved) {
        kernel.input("state", system_.state()[block])
            .input("seeds", parts_[block.number].seeds)
            .output("change", disturbed_[block]);
        block.launch_on_points(kernel, vectors_moved);
    };
    std::vector<double> of_elements(patches.size());
    const auto upload = [&](Buffer& buffer, const std::vector<double>& of_patches) {
        for (size_t i = 0; i < patches.size(); ++i) of_elements[i] = of_patches[patches[i]];
        blocks.device.write(buffer, 0, of_elements);
    };
    Vector& rate = system_.spare();
    Vector& disturbed_rate = system_.scratch();
    system_.rate(time, system_.state(), rate);
    std::vector<double> factors(estimated.size(), disturbance);
    std::vector<double> shifts(factors.size());
    std::vector<double> radii(factors.size());
    for (int span = 0; span < spans; ++span) {
        upload(shifts_, shifts);
        std::vector<double> growth(factors.size(), 1);
        for (int round = 0; round < kRoundsInSpan; ++round) {
            upload(sizes_, factors);
            for (const Block& block : blocks) {
                Kernel& disturb = parts_[block.number].disturb;
                disturb.bind("first", span + round == 0 ? 1 : 0).input("sizes", sizes_);
                launch(disturb, block, 3);
            }
            system_.rate(time, disturbed_, disturbed_rate);
            for (const Block& block : blocks) {
                Kernel& respond = parts_[block.number].respond;
                respond.input("disturbed_rate", disturbed_rate[block])
                    .input("rate", rate[block])
                    .input("shifts", shifts_)
                    .input("weights", weights_);
                launch(respond, block, 4);
            }
            const std::vector<double> sizes = gather(blocks.element_maxima([&](const Block& block) {
                return FieldRow{disturbed_[block], 1, 0, static_cast<int>(block.state_width())};
            }));
            for (size_t patch = 0; patch < sizes.size(); ++patch) {
                factors[patch] = disturbance / sizes[patch];
                growth[patch] /= factors[patch];
            }
        }
        for (size_t patch = 0; patch < growth.size(); ++patch) {
            const double found = std::pow(growth[patch], 1.0 / kRoundsInSpan) + shifts[patch];
            // The first span only places the shift, as its growth is not yet any mode's.
            if (span > 0) radii[patch] = std::max(found, std::min(radii[patch], estimated[patch]));
            shifts[patch] = centre_ * std::max(found, radii[patch]);
        }
    }
    return radii;
}

}  // namespace hexflux
