#include "hexflux/stepping/error_meter.hpp"

#include "hexflux/solvers/krylov_basis.hpp"
#include "hexflux/system/flow_scales.hpp"

namespace hexflux {

ErrorMeter::ErrorMeter(System& system, const ErrorNorm& norm, double tolerance)
    : system_(system),
      norm_(norm),
      tolerance_(tolerance),
      sizes_(system.blocks().device.reals("tolerances", size_t{2} * system.problem().variables())),
      squares_(system.blocks(), "squared errors") {
    for (const Block& block : system.blocks()) {
        ProgramSource source =
            with_vector_rows(block.diffusion_program("errors", block.plan.width()), block);
        kernels_.emplace_back(block.device,
                              block.device.build(source.include("solvers/error_meter.cl")),
                              "weigh_error");
    }
}

void ErrorMeter::follow(const std::vector<double>& scales) {
    std::vector sizes(scales.size(), norm_.absolute);
    if (norm_.absolute == 0) {
        const Problem& problem = system_.problem();
        const std::vector<double> flow = flow_scales(system_);
        for (int v = 0; v < problem.variables(); ++v) {
            const double conserved = v == 0 ? 1
                                     : v == problem.equations().energy()
                                         ? 1 / (problem.gas.gamma - 1)
                                         : flow[0];
            sizes[v] = tolerance_ * conserved * flow[v];
        }
        // In a slow flow, the dynamic pressure would make the steps follow the faintest sound.
        sizes[problem.equations().energy()] /= problem.sound_fraction;
    }
    sizes.insert(sizes.end(), scales.begin(), scales.end());
    system_.blocks().device.write(sizes_, 0, sizes);
}

double ErrorMeter::measure(const Vector& values, bool is_scaled) {
    Blocks& blocks = system_.blocks();
    for (const Block& block : blocks) {
        Kernel& kernel = kernels_[block.number];
        kernel.input("state", system_.state()[block])
            .input("change", values[block])
            .input("sizes", sizes_)
            .output("squares", squares_[block])
            .bind("relative", block.device.real(norm_.relative))
            .bind("is_scaled", is_scaled ? 1 : 0)
            .bind("is_uniform", norm_.uniform ? 1 : 0);
        launch_on_rows(kernel, block, 2);
    }
    const double count = blocks.total_points() * blocks.problem.variables();
    return std::sqrt(norm_.uniform ? blocks.max(squares_.row(0))
                                   : blocks.sum(squares_.row(0)) / count);
}

}  // namespace hexflux
