#include <algorithm>

#include "hexflux/cli/verbs.hpp"
#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/run/report.hpp"
#include "hexflux/run/step_survey.hpp"
#include "hexflux/stepping/steady.hpp"

namespace hexflux {

namespace {

// Counts a run's device memory, by a dry run on a device with the limits of a large GPU.
double device_bytes(const Communicator& comm, const Case& setup) {
    constexpr std::uint64_t kUnlimited = std::uint64_t{1} << 60;
    Device device({.type = DeviceType::gpu,
                   .memory = kUnlimited,
                   .largest_buffer = kUnlimited,
                   .local_memory = kUnlimited,
                   .largest_group = 1024},
                  setup.problem.precision, {.dry = true});
    std::optional<System> system;
    comm.together([&] {
        system.emplace(comm, device, setup.mesh, setup.problem, Tuning{}, setup.registers());
    });
    system->agree_between_ranks();
    for (const auto& plugin : setup.plugins) plugin->compile(*system);
    std::optional<Integrator> integrator;
    std::optional<SteadyIntegrator> steady;
    if (setup.time.steady) {
        steady.emplace(*system, setup.time);
    } else {
        integrator.emplace(*system, setup.time);
    }
    return static_cast<double>(comm.sum(std::uint64_t{device.allocated_bytes()}));
}

void report_sizes(const Communicator& comm, const Case& setup, int ranks) {
    note("memory    {} on each device, with {}", format_bytes(device_bytes(comm, setup) / ranks),
         counted(ranks, "rank"));
    std::int64_t snapshots = 0;
    for (const auto& plugin : setup.plugins)
        snapshots += plugin->snapshot_count(setup.time.start, setup.time.end);
    if (setup.time.steady) snapshots = std::max<std::int64_t>(snapshots, 1);
    const double each = static_cast<double>(setup.points() * bytes_of(setup.problem.precision)) *
                        setup.problem.variables();
    note("output    {} of {}, {} in all", counted(snapshots, "snapshot"), format_bytes(each),
         format_bytes(each * static_cast<double>(snapshots)));
}

void survey_initial_state(const Case& setup, StepSurvey& survey) {
    const ElementValues initial =
        initial_state(setup.mesh, setup.problem, setup.initial.value(), setup.time.start);
    in_parallel(setup.mesh.size(), [&](size_t begin, size_t end) {
        std::vector<double> state(static_cast<size_t>(setup.problem.variables()) *
                                  setup.problem.lattice().points());
        for (auto element = static_cast<int>(begin); element < static_cast<int>(end); ++element) {
            initial(element, state);
            survey.add(element, state);
        }
    });
}

}  // namespace

void check_verb(const RunOptions& options, int ranks) {
    const Communicator comm = Communicator::world();
    const Case setup = read_case(comm, options, nullptr);
    for (const auto& plugin : setup.plugins) plugin->survey(comm, setup.mesh);
    StepSurvey step(setup, setup.time.start);
    comm.together([&] { survey_initial_state(setup, step); });
    step.conclude(comm);
    print_case(setup);
    report_quality(comm, setup.mesh, setup.problem.precision);
    report_boundaries(comm, setup.mesh, setup.problem.boundaries);
    report_sizes(comm, setup, ranks > 0 ? ranks : comm.size());
    step.print();
    step.warn_of_step();
    if (const int warnings = warnings_printed(); warnings > 0) {
        note("the case can run, but see the {} above",
             warnings == 1 ? "warning" : counted(warnings, "warning"));
    } else {
        note("no faults found");
    }
}

}  // namespace hexflux
