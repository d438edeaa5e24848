#include "hexflux/cli/command_line.hpp"

#include <sstream>

#include <CLI/CLI.hpp>

#include "commands.hpp"
#include "hexflux/cli/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/physics/problem.hpp"
#include "hexflux/run/stop_requests.hpp"
#include "hexflux/setup/schemas.hpp"
#include "hexflux/studies/study.hpp"
#include "hexflux/studies/sweep.hpp"

namespace hexflux {

namespace {

constexpr const char* kMeshHelp =
    "A .pyfrm file, or a mesh of Gmsh, CGNS, SU2, Plot3D, Abaqus or HOPR, which may be .gz or .xz";

void add_case_flags(CLI::App& verb, RunOptions& options) {
    verb.add_option("--set", options.overrides, "Override the INI file")
        ->type_name("SECTION.KEY=VALUE")
        ->allow_extra_args(false);
    verb.add_flag("--split", options.split, kSplitHelp);
}

void add_run_flags(CLI::App& verb, RunOptions& options) {
    add_case_flags(verb, options);
    verb.add_option("--device", options.devices,
                    "An index, a type (gpu, cpu) or part of a name; or a list of those, by rank");
    verb.add_option("--weights", options.weights,
                    "Each rank's fraction of the mesh, as a list; or auto, to measure them");
    verb.add_option_function<std::string>(
        "--walltime", [&](const std::string& text) { options.walltime = parse_duration(text); },
        "Checkpoint and exit before this much time has passed: 11:30:00, 90m, 45s");
    verb.add_option("--stop-file", options.stop_file, "Checkpoint and exit when this file appears")
        ->capture_default_str();
    verb.add_flag("--overwrite", options.overwrite,
                  "Delete earlier results instead of moving them aside");
    verb.add_flag("--profile", options.profile, "Time each kernel, transfer and wait");
    verb.add_flag("--debug-kernels", options.debug_kernels,
                  "Check every launch's outputs and guard zones; slow");
    verb.add_flag("!--no-selftest", options.selftest,
                  "Do not test kernels that are new to the device");
    verb.add_option_function<std::string>(
        "-b,--backend",
        [](const std::string& name) {
            if (name != "opencl") warn("-b {} is ignored: hexflux always runs on OpenCL", name);
        },
        "Accepted from PyFR's scripts");
    verb.add_option("-P,--pname")
        ->description("Accepted from PyFR's scripts: hexflux partitions at start-up");
}

void add_single_run_flags(CLI::App& verb, RunOptions& options) {
    add_run_flags(verb, options);
    verb.add_option("--list-outputs", options.output_list,
                    "At the end, list the case's histories and snapshots in this file");
}

void add_series_flags(CLI::App& verb, SeriesOptions& options) {
    options.run.table = verb.get_name() + ".csv";
    verb.add_option("--out", options.run.table,
                    "The table; the runs' folders go in one of its name")
        ->capture_default_str();
    verb.add_option("-f,--field", options.figures.fields,
                    "Histories' columns to take as figures too, or expressions such as fx=px+vx")
        ->allow_extra_args(false);
    verb.add_flag("--last-row", options.figures.takes_last_row,
                  "Take a history in time at its end, and not its mean");
    verb.add_flag("--afresh", options.afresh, "Start every run from the initial conditions");
    verb.add_flag("--resume", options.run.resume,
                  "Keep the runs that have ended, and go on with the rest");
    add_run_flags(verb, options.run);
}

void add_series_commands(CLI::App& app, ExitCode& code) {
    const auto [sweep, options] = add_verb<SeriesOptions>(
        app, "sweep", "Run a case over ranges or lists of keys, and write one table",
        [&code](const SeriesOptions& given) { code = run_sweep(Communicator::world(), given); });
    sweep.add_option("mesh", options.run.mesh, kMeshHelp)->required();
    sweep.add_option("ini", options.run.ini, "The case's INI file")->required();
    add_series_flags(sweep, options);
    sweep.get_option("--set")->description(
        "A range such as 0:14:2, a list such as 1e6,3e6, or one value. Commas within brackets or "
        "double quotes belong to a value");

    struct StudyCommand {
        SeriesOptions series;
        Refinement refinement;
    };
    const auto [study, command] = add_verb<StudyCommand>(
        app, "study", "Repeat a case at rising orders or on finer meshes, to estimate its errors",
        [&code](StudyCommand& given) {
            std::vector<Path>& files = given.refinement.meshes;
            given.series.run.ini = files.back();
            files.pop_back();
            code = run_study(Communicator::world(), given.series, given.refinement);
        });
    study
        .add_option("meshes-and-ini", command.refinement.meshes,
                    "MESH... CASE.ini, with the meshes from the coarsest")
        ->required()
        ->expected(2, -1);
    study.add_option("--orders", command.refinement.orders,
                     "Such as 2:5 or 2,4; by default three about the case's own");
    study
        .add_option("--refine", command.refinement.halvings,
                    "Keep the order, and halve every element up to this many times")
        ->check(CLI::Range(1, 15));
    add_series_flags(study, command.series);
}

void add_devices_verb(CLI::App& app, DevicesOptions& devices) {
    CLI::App* devices_command =
        app.add_subcommand("devices", "List the OpenCL devices")->callback([&] {
            on_first_rank([&] { devices_verb(devices); });
        });
    CLI::Option* benchmark = devices_command->add_flag(
        "--benchmark", devices.benchmark,
        "Measure each device, remember its best shape of the kernels, and recommend one");
    devices_command
        ->add_option("--order", devices.orders, "Orders besides 3 at which to find that shape")
        ->delimiter(',')
        ->check(CLI::Range(1, kHighestOrder))
        ->needs(benchmark);
    devices_command->add_flag("--selftest", devices.selftest, "Test every kernel on each device");
    devices_command->add_option(
        "--device", devices.choice,
        "Measure or test only this one: an index, a type or part of a name");
    devices_command->add_option(
        "--write-kernels", devices.kernel_folder,
        "Write the kernels for AMD's and Intel's GPUs to this folder, for scripts/kernel-report");
}

// In reverse, as CLI11 takes them. --db has a value only if a number follows it.
Names reversed_arguments(int argc, const char* const* argv) {
    Names words(argv + 1, argv + argc);
    for (size_t i = 0; i < words.size(); ++i) {
        if (words[i] == "--db" && (i + 1 == words.size() || !parse_number(words[i + 1])))
            words[i] += fmt::format("={}", kHearingThreshold);
    }
    return {words.rbegin(), words.rend()};
}

}  // namespace

ExitCode run_command(int argc, const char* const* argv) {
    CLI::App app(
        "A flux-reconstruction solver for compressible flow. Start it with mpirun, or alone.",
        "hexflux");
    app.set_version_flag("--version", build_report,
                         "Name the release, the commit and the libraries");
    app.add_flag("-p,--progress,-v,--verbose")
        ->description("Accepted from PyFR's scripts: progress is always shown");
    app.footer(
        "hexflux VERB --help gives a verb's flags. Exit codes: 2 bad input, 3 no usable device,\n4 "
        "blew up, 5 cannot write, 6 stopped at a checkpoint, 7 not converged.");
    app.require_subcommand(1)->fallthrough();
    ExitCode code = ExitCode::success;

    RunOptions options;
    const auto case_verb = [&](const std::string& name, const std::string& help) {
        CLI::App* verb = app.add_subcommand(name, help);
        verb->add_option("mesh", options.mesh, kMeshHelp)->required();
        if (name == "restart")
            verb->add_option("snapshot", options.snapshot, "A .pyfrs file")->required();
        verb->add_option("ini", options.ini,
                         name == "restart"
                             ? "The case's INI file; by default the one in the snapshot"
                             : "The case's INI file")
            ->required(name != "restart");
        return verb;
    };
    CLI::App* run = case_verb("run", "Run a case from its initial conditions")->callback([&] {
        code = run_verb(options);
    });
    add_single_run_flags(*run, options);
    run->add_flag("--resume", options.resume,
                  "Go on from the case's latest whole snapshot, if it has one");
    CLI::App* restart =
        case_verb("restart", "Go on from a snapshot")->callback([&] { code = run_verb(options); });
    add_single_run_flags(*restart, options);
    restart->add_option(
        "--from-mesh", options.old_mesh,
        "The snapshot's own mesh, to carry its solution to another, or from 2D to 3D");

    add_series_commands(app, code);

    int ranks = 0;
    CLI::App* check =
        case_verb("check", "Find a case's faults, sizes and stable step, without a device")
            ->callback([&] { check_verb(options, ranks); });
    add_case_flags(*check, options);
    check->add_option("--ranks", ranks, "Estimate memory for this many ranks")->check(above_zero());

    add_shape_commands(app);
    add_mesh_commands(app);
    add_result_commands(app);

    DevicesOptions devices;
    add_devices_verb(app, devices);

    std::string example;
    Path folder;
    CLI::App* init = app.add_subcommand("init", "Copy an example to start from")->callback([&] {
        on_first_rank([&] { init_verb(example, folder.empty() ? Path(example) : folder); });
    });
    init->add_option("name", example, "One of " + join(example_names()))->required();
    init->add_option("folder", folder, "Where to put it; by default a folder of that name");

    app.add_subcommand("keys", "Print the reference of the INI file's sections and keys")
        ->callback([] { print_note(trim(ini_reference())); });

    try {
        app.parse(reversed_arguments(argc, argv));
    } catch (const CLI::Success& request) {
        std::ostringstream text;
        app.exit(request, text);
        print_note(trim(text.str()));
    } catch (const CLI::ParseError& error) {
        if (!app.get_subcommands().empty())
            throw InputError("{}; see hexflux {} --help", error.what(),
                             app.get_subcommands()[0]->get_name());
        Names verbs;
        for (const CLI::App* verb : app.get_subcommands({})) verbs.push_back(verb->get_name());
        throw InputError("the command needs one of the verbs {}{}", join(verbs),
                         argc > 1 ? suggestion(argv[1], verbs) : "; see hexflux --help");
    }
    return code;
}

}  // namespace hexflux
