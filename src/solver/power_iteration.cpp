#include "hexflux/solver/power_iteration.hpp"

#include <cmath>

namespace hexflux {

namespace {

// The growth swings if the greatest eigenvalues are complex, so the last rounds are averaged.
constexpr int kSettlingRounds = 12;
constexpr int kAveragedRounds = 12;

std::vector<std::int32_t> element_seeds(const Domain& domain) {
    std::vector<std::int32_t> seeds(domain.layout.positions());
    for (int element = 0; element < domain.mesh.size(); ++element)
        seeds[domain.layout.position_of[element]] =
            static_cast<std::int32_t>(domain.mesh.indices[element]);
    return seeds;
}

Program iteration_program(Domain& domain) {
    return domain.device.build(domain.physics_program("power iteration")
                                   .define("GROUP_SIZE", domain.plan.small_group)
                                   .include("common/hash.cl")
                                   .include("common/points.cl")
                                   .include("fr/power_iteration.cl"));
}

}  // namespace

PowerIteration::PowerIteration(Solver& solver)
    : solver_(solver),
      seeds_(solver.domain().device.upload("seeds", element_seeds(solver.domain()))),
      program_(iteration_program(solver.domain())),
      disturb_(solver.domain().device, program_, "disturb"),
      respond_(solver.domain().device, program_, "respond") {}

void PowerIteration::launch(Kernel& kernel, int registers_moved) {
    Domain& domain = solver_.domain();
    kernel.input("state", domain.fields.stash).output("change", domain.fields.old);
    domain.launch_on_points(kernel, registers_moved);
}

double PowerIteration::spectral_radius(double time, double disturbance) {
    Domain& domain = solver_.domain();
    Fields& fields = domain.fields;
    const Buffer& rate = solver_.rate(time);
    std::swap(fields.old, fields.stash);
    double size = 1;
    double logarithms = 0;
    for (int round = 0; round < kSettlingRounds + kAveragedRounds; ++round) {
        disturb_.input("seeds", seeds_).bind("first", round == 0 ? 1 : 0);
        launch(disturb_.bind("size", domain.device.real(disturbance / size)), 3);
        respond_.input("disturbed_rate", solver_.rate_of_replaced_state(time));
        launch(respond_.input("rate", rate), 4);
        // The greatest size finds a stiff spot long before a sum over the mesh would.
        size = solver_.reduction().max_on_all_ranks(
            {fields.old, 1, 0, static_cast<int>(domain.state_width())});
        if (round >= kSettlingRounds) logarithms += std::log(size / disturbance);
    }
    std::swap(fields.old, fields.stash);
    solver_.reject();
    return std::exp(logarithms / kAveragedRounds);
}

}  // namespace hexflux
