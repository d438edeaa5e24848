#include "hexflux/block/filters.hpp"

#include "hexflux/block/block.hpp"

namespace hexflux {

namespace {

// `fields` are those of each member, of which `transformed` go to modes and back. `more` are its
// other scratch values.
TeamProgram modal_program(Block& block, ProgramSource source, const std::string& file,
                          size_t fields, size_t transformed, size_t more) {
    Names files = block.tables.add_modes(source);
    files.insert(files.end(), {"filters/modes.cl", file});
    const size_t points = block.layout.points;
    const size_t spare = block.shape.is_tensor ? 1 : transformed * points;
    const size_t values = block.plan.group_elements * (fields * (points | 1) + spare + more);
    return {block.device, block.plan, values, [&block, source, files](const TeamScratch& scratch) {
                return with_teams(source, block.plan, scratch, files);
            }};
}

// `words` is the traffic of an element.
void launch_teams(TeamProgram& program, Kernel& kernel, const Block& block, Run run, double words,
                  const TeamProgram::Bind& bind) {
    const int unit = block.plan.unit();
    program.launch(kernel, {run.first / unit, run.count / unit}, run.count * words, bind);
}

void launch_region(TeamProgram& program, Kernel& kernel, const Block& block, Region region,
                   int coarsest, double words, const TeamProgram::Bind& bind) {
    for (const int curved : {0, 1})
        launch_teams(program, kernel, block, block.layout.active(curved, region, coarsest), words,
                     bind);
}

TeamProgram shell_program(Block& block) {
    const NodalBasis basis(block.problem.solution_points(block.shape));
    const double unit = basis.to_modes()(std::vector<double>(basis.size(), 1))[0];
    const size_t fields = block.layout.variables();
    return modal_program(
        block,
        block.gas_program("shells", block.plan.width()).define("MODE_WEIGHT", 1 / (unit * unit)),
        "filters/shells.cl", fields, fields, 0);
}

TeamProgram entropy_program(Block& block, const EntropyFilter& settings) {
    ProgramSource source = block.gas_program("filter", block.plan.width());
    source.define("LEAST_DENSITY", settings.least_density)
        .define("LEAST_PRESSURE", settings.least_pressure)
        .define("ENTROPY_TOLERANCE", settings.entropy_tolerance)
        .define("BISECTIONS", settings.bisections)
        .define("LINEARISED", settings.linearised)
        .define("EPSILON", epsilon_of(block.problem.precision));
    const size_t variables = block.layout.variables();
    const size_t search = 6 + 2 * variables;
    return modal_program(block, source, "filters/entropy.cl", 2 * variables + 2, variables,
                         (block.shape.faces.size() + 2) * block.layout.face_points + search);
}

}  // namespace

EntropyFilterKernels::EntropyFilterKernels(Block& block, const EntropyFilter& settings)
    : block_(block),
      program_(entropy_program(block, settings)),
      filter_(program_.kernel("entropy_filter")),
      least_(block.device.reals("least entropies", block.layout.positions())),
      received_(
          block.device.reals("received entropies", least_.size() * block.shape.faces.size())) {}

void EntropyFilterKernels::bind_bounds(Kernel& residual) {
    residual.input("least", least_).output("received", received_);
}

void EntropyFilterKernels::apply(Region region, bool bounded, bool watch, int coarsest) {
    Fields& fields = block_.fields;
    const double words = static_cast<double>(block_.state_width()) + block_.layout.slot_words();
    launch_region(program_, filter_, block_, region, coarsest, words, [&](Kernel& kernel) {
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
      program_(
          modal_program(block,
                        block.gas_program("filter", block.plan.width())
                            .table("DAMPING", settings.damping(block.shape, block.problem.order)),
                        "filters/modal.cl", block.layout.variables(), block.layout.variables(), 0)),
      kernel_(program_.kernel("modal_filter")) {}

void ModalFilterKernel::apply(Buffer& state) {
    launch_teams(program_, kernel_, block_, Run{0, block_.layout.positions()},
                 2 * static_cast<double>(block_.state_width()), [&](Kernel& kernel) {
                     kernel.output("state", state).input("geometry", block_.fields.geometry);
                 });
}

ShockSensor::ShockSensor(Block& block, const ArtificialViscosity& settings)
    : block_(block),
      program_(modal_program(block,
                             block.diffusion_program("sensor", block.plan.width())
                                 .define("SENSOR_THRESHOLD", settings.threshold)
                                 .define("SENSOR_WIDTH", settings.width),
                             "filters/sensor.cl", 1, 1, size_t{2} * block.layout.face_points)),
      kernel_(program_.kernel("shock_sensor")) {}

void ShockSensor::sense(const Buffer& state, int coarsest) {
    for (const Region region : {Region::interior, Region::halo})
        launch_region(program_, kernel_, block_, region, coarsest, block_.layout.points,
                      [&](Kernel& kernel) {
                          kernel.input("state", state)
                              .output("closures", block_.fields.closures)
                              .input("geometry", block_.fields.geometry);
                      });
}

ShellGauge::ShellGauge(Block& block)
    : block_(block),
      program_(shell_program(block)),
      kernel_(program_.kernel("shell_energies")),
      energies_(block.device.reals("modal energies",
                                   size_t{1} * block.problem.order * block.layout.positions())) {}

void ShellGauge::measure(const Buffer& state, const Buffer& scales, const ElementOffsets& places,
                         std::span<double> energies) {
    const Layout& layout = block_.layout;
    launch_teams(program_, kernel_, block_, {0, layout.positions()},
                 static_cast<double>(block_.state_width()), [&](Kernel& kernel) {
                     kernel.input("state", state)
                         .input("scales", scales)
                         .input("geometry", block_.fields.geometry)
                         .output("energies", energies_);
                 });
    const std::vector<double> found = block_.device.read(energies_);
    for (const int element : layout.elements) {
        const size_t position = layout.position_of[element];
        const size_t lane = position % layout.lanes;
        for (size_t shell = 0; std::cmp_less(shell, layout.order); ++shell)
            places.of(energies, element)[shell] =
                found[(position - lane) * layout.order + shell * layout.lanes + lane];
    }
}

}  // namespace hexflux
