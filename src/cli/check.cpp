#include <algorithm>

#include "hexflux/cli/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/report/answer.hpp"
#include "hexflux/report/report.hpp"
#include "hexflux/run/distribution.hpp"
#include "hexflux/run/solver.hpp"
#include "hexflux/setup/boundary_checks.hpp"
#include "hexflux/survey/faceted_walls.hpp"
#include "hexflux/survey/step_survey.hpp"
#include "hexflux/survey/wall_survey.hpp"
#include "hexflux/tuning/measured_speed.hpp"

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
    const Solver solver(comm, device, setup, {});
    return static_cast<double>(comm.sum(std::uint64_t{device.allocated_bytes()}));
}

void report_sizes(const Communicator& comm, const Case& setup, int ranks) {
    note("memory    {} on each device, with {}", format_bytes(device_bytes(comm, setup) / ranks),
         counted(ranks, "rank"));
    const std::int64_t snapshots =
        std::max<std::int64_t>(setup.snapshots(), setup.time.steady ? 1 : 0);
    const double each = static_cast<double>(setup.points() * bytes_of(setup.problem.precision)) *
                        setup.problem.variables();
    note("output    {} of {}, {} in all", counted(snapshots, "snapshot"), format_bytes(each),
         format_bytes(each * static_cast<double>(snapshots)));
    for (const auto& plugin : setup.plugins)
        plugin->report_output(static_cast<double>(setup.points()));
}

// From the initial state, which the flow will change.
void report_work(const Communicator& comm, const Case& setup, const StepSurvey& survey,
                 const LevelRule& rule, const std::optional<MeasuredSpeed>& speed, int ranks) {
    const TimeSettings& time = setup.time;
    const bool has_levels = time.levels() > 1;
    Levels levels = time.is_fixed() ? survey.levels(comm, rule) : survey.likely_levels(comm, rule);
    if (!has_levels) levels.sizes = levels.sizes.merged(1);
    const double step =
        time.is_fixed() ? time.dt
        : has_levels ? rule.step(levels.sizes.count(), levels.stiffness)
                     : std::min(time.cfl.value_or(1) * survey.likely_step(comm), time.longest_step);
    const double steps = std::ceil((time.end - time.start) / step - 1e-9);
    note("steps     {}{:.0f}{}", time.is_fixed() ? "" : "about ", steps,
         has_levels ? fmt::format(" of the finest level, {} to a cycle", time.steps_in_cycle())
                    : "");
    if (!speed)
        return note("duration  unknown until hexflux devices --benchmark has measured a device");
    for (std::int64_t& work : levels.sizes.work) work /= ranks;
    const size_t stages = time.scheme->stages.size();
    const double whole_stage = rule.stage(levels.sizes.whole_work(), false);
    const double of_step = time.is_fixed() && !has_levels
                               ? static_cast<double>(stages) * whole_stage
                               : rule.step_cost(levels.sizes, stages);
    // The CFL controller measures the stiffness twice at the start, and three more times for
    // levels.
    constexpr int kStagesInMeasurement = 100;
    const int measurements = !time.cfl ? 0 : has_levels ? 5 : 2;
    const double work = steps * of_step + measurements * kStagesInMeasurement * whole_stage;
    note("duration  about {:.2g} s on {} x {}, by the speed that was measured there at p3",
         work / speed->values_a_second, ranks, speed->device);
}

// As an INI file, in which each value that the case did not set is marked.
void print_understood(const Case& setup) {
    Faults ignored;
    Ini written(setup.source_config, "", ignored);
    Ini understood(setup.resolved_config, "", ignored);
    const auto is_written = [&](const std::string& section, const std::string& key) {
        IniSection* found = written.find(section);
        return found != nullptr && found->find_any_case(key) != nullptr;
    };
    note("case      as it was understood; * marks what the file does not set itself");
    for (const IniSection& section : understood.sections()) {
        note("          [{}]", section.name);
        for (const IniEntry& entry : section.entries) {
            const bool is_own =
                is_written(section.name, entry.key) || is_written("default", entry.key);
            note("          {} = {}{}", entry.key, entry.value, is_own ? "" : "  ; *");
        }
    }
}

}  // namespace

void check_verb(const RunOptions& options, int ranks) {
    const Communicator comm = Communicator::world();
    Case setup = read_case(comm, options, nullptr);
    for (const auto& plugin : setup.plugins) plugin->survey(comm, setup.mesh);
    StepSurvey step(setup, setup.time.start);
    comm.together([&] { step.add_all(first_state(setup, nullptr)); });
    step.conclude(comm);
    print_understood(setup);
    print_case(setup);
    fit_precision_to_newton(setup, true);
    report_quality(comm, setup.mesh, setup.problem.precision);
    report_boundaries(comm, setup.mesh, setup.problem.boundaries);
    print_question(setup);
    report_faceted_walls(comm, setup.mesh, setup.problem);
    report_crossed_walls(comm, setup);
    report_walls(comm, setup, first_state(setup, nullptr), setup.time.start);
    const std::optional<MeasuredSpeed> speed = MeasuredSpeed::load(setup.problem.precision);
    const LevelRule rule = level_rule(comm, setup, comm.any(!speed || speed->is_gpu));
    const Levels levels = step.levels(comm, rule);
    if (setup.time.most_levels > 0) {
        setup.time.use_levels(levels.sizes);
        set_levels(comm, setup.mesh, levels.of_elements);
    }
    if (ranks == 0) ranks = comm.size();
    report_sizes(comm, setup, ranks);
    step.print();
    const bool is_explicit = !setup.time.steady && !setup.time.implicit;
    if (is_explicit && (setup.time.most_levels > 0 || levels.sizes.count() > 1))
        note("levels    on a {}, {}{}", rule.on_gpu ? "GPU" : "CPU",
             setup.time.most_levels > 0 ? "" : "scheme = multirate would have ", describe(levels));
    if (is_explicit) report_work(comm, setup, step, rule, speed, ranks);
    if (const std::optional<Race> race = step.race(comm)) note("sooner    {}", race->describe());
    step.warn_of_step();
    const int warnings = warnings_printed();
    if (warnings == 0) return note("no faults found");
    note("the case can run, but see the {} above",
         warnings == 1 ? "warning" : counted(warnings, "warning"));
}

}  // namespace hexflux
