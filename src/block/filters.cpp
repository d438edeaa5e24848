#include "hexflux/block/filters.hpp"

#include "hexflux/block/block.hpp"

namespace hexflux {

namespace {

ProgramSource with_modes(const Block& block, ProgramSource source) {
    const ModalBasis basis(block.problem.rule().points);
    return source.table("TO_MODES", basis.to_modes.values())
        .table("TO_VALUES", basis.to_values.values());
}

size_t field_size(const Block& block) {
    return cube_size(block.layout.lattice.n, block.problem.dims);
}

TeamProgram entropy_program(Block& block, const EntropyFilter& settings) {
    ProgramSource source = with_modes(block, block.gas_program("filter", block.plan.lanes));
    source.define("LEAST_DENSITY", settings.least_density)
        .define("LEAST_PRESSURE", settings.least_pressure)
        .define("ENTROPY_TOLERANCE", settings.entropy_tolerance)
        .define("BISECTIONS", settings.bisections)
        .define("LINEARISED", settings.linearised)
        .define("EPSILON", epsilon_of(block.problem.precision))
        .table("WEIGHTS", block.problem.rule().weights);
    const Lattice& lattice = block.layout.lattice;
    const size_t variables = block.layout.variables();
    const size_t search = 6 + 2 * variables;
    return {block,
            source,
            {"filters/modes.cl", "filters/entropy.cl"},
            (2 * variables + 2) * field_size(block) +
                static_cast<size_t>(lattice.faces() + 2) * lattice.face_points() + search};
}

Program bounds_program(Block& block) {
    return block.device.build(block.layout_program("filter")
                                  .define("GROUP_SIZE", block.plan.small_group)
                                  .include("filters/entropy_bounds.cl"));
}

}  // namespace

EntropyFilterKernels::EntropyFilterKernels(Block& block, const EntropyFilter& settings)
    : block_(block),
      program_(entropy_program(block, settings)),
      filter_(program_.kernel("entropy_filter")),
      share_(block.device, bounds_program(block), "share_entropy"),
      least_(block.device.reals("least entropies", block.layout.positions())),
      received_(
          block.device.reals("received entropies", least_.size() * block.layout.lattice.faces())) {}

void EntropyFilterKernels::share_bounds(Region region, int top) {
    const int group = block_.plan.small_group;
    const size_t face_points =
        size_t{1} * block_.layout.lattice.faces() * block_.layout.lattice.face_points();
    for (const int curved : {0, 1}) {
        const Run run = block_.layout.active(curved, region, top);
        if (run.count == 0) continue;
        share_.output("faces", block_.fields.faces)
            .input("links", block_.fields.links)
            .input("least", least_)
            .output("received", received_);
        share_.bind("first", run.first)
            .bind("count", run.count)
            .launch(groups_for(run.count * face_points, group), group);
    }
}

void EntropyFilterKernels::apply(Region region, bool bounded, bool watch, int top) {
    Fields& fields = block_.fields;
    const double words = static_cast<double>(block_.state_width()) + block_.layout.slot_words();
    program_.launch(filter_, region, top, words, [&](Kernel& kernel) {
        kernel.output("state", fields.work)
            .output("faces", fields.faces)
            .output("least", least_)
            .input("received", received_)
            .output("failed", fields.failed)
            .input("links", fields.links)
            .input("geometry", fields.geometry);
        kernel.bind("curved_start", block_.layout.curved_start())
            .bind("bounded", bounded ? 1 : 0)
            .bind("watch", watch ? 1 : 0);
    });
}

ModalFilterKernel::ModalFilterKernel(Block& block, const ModalFilter& settings)
    : block_(block),
      program_(block,
               with_modes(block, block.gas_program("filter", block.plan.lanes))
                   .table("DAMPING", settings.damping),
               {"filters/modes.cl", "filters/modal.cl"},
               block.layout.variables() * field_size(block)),
      kernel_(program_.kernel("modal_filter")) {}

void ModalFilterKernel::apply(Buffer& state) {
    program_.launch(kernel_, Run{0, block_.layout.positions()},
                    2 * static_cast<double>(block_.state_width()),
                    [&](Kernel& kernel) { kernel.output("state", state); });
}

ShockSensor::ShockSensor(Block& block, const ArtificialViscosity& settings)
    : block_(block),
      program_(block,
               with_modes(block, block.diffusion_program("sensor", block.plan.lanes))
                   .define("SENSOR_THRESHOLD", settings.threshold)
                   .define("SENSOR_WIDTH", settings.width),
               {"filters/modes.cl", "filters/sensor.cl"}, 2 * field_size(block)),
      kernel_(program_.kernel("shock_sensor")) {}

void ShockSensor::sense(const Buffer& state, int top) {
    for (const Region region : {Region::interior, Region::halo})
        program_.launch(kernel_, region, top, block_.layout.lattice.points(), [&](Kernel& kernel) {
            kernel.input("state", state).output("closures", block_.fields.closures);
        });
}

}  // namespace hexflux
