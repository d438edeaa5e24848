#include "hexflux/solver/filters.hpp"

namespace hexflux {

namespace {

ProgramSource modal_prelude(const Domain& domain, const std::string& label) {
    const ModalBasis basis(domain.problem.rule().points);
    return domain.physics_program(label, domain.plan.lanes)
        .table("TO_MODES", basis.to_modes.values())
        .table("TO_VALUES", basis.to_values.values());
}

size_t field_size(const Domain& domain) {
    return cube_size(domain.layout.lattice.n, domain.problem.dims);
}

TeamProgram entropy_program(Domain& domain, const EntropyFilter& settings) {
    ProgramSource source = modal_prelude(domain, "filter");
    source.define("LEAST_DENSITY", settings.least_density)
        .define("LEAST_PRESSURE", settings.least_pressure)
        .define("ENTROPY_TOLERANCE", settings.entropy_tolerance)
        .define("BISECTIONS", settings.bisections)
        .define("LINEARISED", settings.linearised)
        .define("EPSILON", epsilon_of(domain.problem.precision))
        .table("WEIGHTS", domain.problem.rule().weights);
    const Lattice& lattice = domain.layout.lattice;
    const size_t variables = domain.layout.variables();
    const size_t search = 6 + 2 * variables;
    return {domain,
            source,
            {"filters/modes.cl", "filters/entropy.cl"},
            (2 * variables + 2) * field_size(domain) +
                static_cast<size_t>(lattice.faces() + 2) * lattice.face_points() + search};
}

Program bounds_program(Domain& domain) {
    return domain.device.build(domain.layout_program("filter")
                                   .define("GROUP_SIZE", domain.plan.small_group)
                                   .include("filters/entropy_bounds.cl"));
}

}  // namespace

EntropyFilterKernels::EntropyFilterKernels(Domain& domain, const EntropyFilter& settings)
    : domain_(domain),
      program_(entropy_program(domain, settings)),
      filter_(program_.kernel("entropy_filter")),
      share_(domain.device, bounds_program(domain), "share_entropy"),
      least_(domain.device.reals("least entropies", domain.layout.positions())),
      received_(domain.device.reals("received entropies",
                                    least_.size() * domain.layout.lattice.faces())) {}

void EntropyFilterKernels::share_bounds(Region region) {
    const int group = domain_.plan.small_group;
    const size_t face_points =
        size_t{1} * domain_.layout.lattice.faces() * domain_.layout.lattice.face_points();
    for (const auto& kind : domain_.layout.runs) {
        const Run run = kind[static_cast<size_t>(region)];
        if (run.count == 0) continue;
        share_.output("faces", domain_.fields.faces)
            .input("links", domain_.fields.links)
            .input("least", least_)
            .output("received", received_);
        share_.bind("first", run.first)
            .bind("count", run.count)
            .launch(groups_for(run.count * face_points, group), group);
    }
}

void EntropyFilterKernels::apply(Region region, bool bounded, bool watch) {
    Fields& fields = domain_.fields;
    const double words = static_cast<double>(domain_.state_width()) + domain_.layout.slot_words();
    program_.launch(filter_, region, words, [&](Kernel& kernel) {
        kernel.output("state", fields.work)
            .output("faces", fields.faces)
            .output("least", least_)
            .input("received", received_)
            .output("failed", fields.failed)
            .input("links", fields.links)
            .input("geometry", fields.geometry);
        kernel.bind("curved_start", domain_.layout.curved_start())
            .bind("bounded", bounded ? 1 : 0)
            .bind("watch", watch ? 1 : 0);
    });
}

ModalFilterKernel::ModalFilterKernel(Domain& domain, const ModalFilter& settings)
    : domain_(domain),
      program_(domain, modal_prelude(domain, "filter").table("DAMPING", settings.damping),
               {"filters/modes.cl", "filters/modal.cl"},
               domain.layout.variables() * field_size(domain)),
      kernel_(program_.kernel("modal_filter")) {}

void ModalFilterKernel::apply(Buffer& state) {
    program_.launch(kernel_, Run{0, domain_.layout.positions()},
                    2 * static_cast<double>(domain_.state_width()),
                    [&](Kernel& kernel) { kernel.output("state", state); });
}

ShockSensor::ShockSensor(Domain& domain, const ArtificialViscosity& settings)
    : domain_(domain),
      program_(domain,
               modal_prelude(domain, "sensor")
                   .define("SENSOR_THRESHOLD", settings.threshold)
                   .define("SENSOR_WIDTH", settings.width),
               {"filters/modes.cl", "filters/sensor.cl"}, 2 * field_size(domain)),
      kernel_(program_.kernel("shock_sensor")) {}

void ShockSensor::sense(const Buffer& state) {
    program_.launch(kernel_, Run{0, domain_.layout.positions()}, domain_.layout.lattice.points(),
                    [&](Kernel& kernel) {
                        kernel.input("state", state).output("closures", domain_.fields.closures);
                    });
}

}  // namespace hexflux
