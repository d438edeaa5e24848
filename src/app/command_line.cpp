#include "hexflux/app/command_line.hpp"

#include <CLI/CLI.hpp>

#include "hexflux/app/case.hpp"
#include "hexflux/app/stop_requests.hpp"
#include "hexflux/app/verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/box.hpp"
#include "hexflux/mesh/cell_type.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "result_commands.hpp"

namespace hexflux {

namespace {

constexpr const char* kMeshHelp = "A Gmsh .msh file, which may be .gz or .xz, or a .pyfrm file";
constexpr const char* kSplitHelp = "Divide every element into quadrilaterals or hexahedra";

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
                    "Each rank's share of the mesh, as a list; or auto, to measure them");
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

struct BoxCommand {
    Names words;
    std::string periodic = "xyz";
    std::vector<double> lower;
    std::vector<double> upper;
    std::vector<double> stretch;
    BoxOptions box;

    void add_to(CLI::App& verb) {
        verb.add_option("cells-and-out", words, "NX NY [NZ] OUT, where OUT ends in .msh or .pyfrm")
            ->required()
            ->expected(3, 4);
        const auto list = [&](const std::string& name, std::vector<double>& values,
                              const std::string& help) {
            verb.add_option(name, values, help)
                ->delimiter(',')
                ->allow_extra_args(false)
                ->type_name("X,Y[,Z]");
        };
        list("--lower", lower, "The lowest corner; by default -pi on each axis");
        list("--upper", upper, "The highest corner; by default pi on each axis");
        list("--stretch", stretch,
             "Draw cells toward both ends of each axis by tanh(s u)/tanh(s); 0 is uniform");
        verb.add_option(
                "--periodic", periodic,
                "The periodic axes, or none. Other sides are named xlo, xhi, ylo, yhi, zlo, zhi")
            ->capture_default_str();
        verb.add_option("--perturb", box.perturb,
                        "Move corners at random by up to this part of a cell")
            ->check(CLI::Range(0.0, 0.5));
        verb.add_option("--curve", box.curve, "Warp the box smoothly, with this greatest slope")
            ->check(CLI::Range(0.0, 1.0));
        verb.add_option("--order", box.order,
                        "The elements' geometric order; by default 1, or 4 with --curve")
            ->check(CLI::Range(1, kHighestMeshOrder));
        verb.add_flag("--shuffle", box.shuffle, "Number and turn the elements at random");
        verb.add_option("--seed", box.seed, "Of --perturb and --shuffle");
    }

    NodalMesh build(bool order_given) {
        box.dims = static_cast<int>(words.size()) - 1;
        if (box.curve > 0 && !order_given) box.order = 4;
        if (periodic != "none" && periodic.find_first_not_of("xyz,") != std::string::npos)
            throw InputError("--periodic takes letters of xyz, or none; not '{}'", periodic);
        for (int axis = 0; axis < box.dims; ++axis) {
            const double cells = parse_number(words[axis]).value_or(0);
            if (!(cells >= 1 && cells <= 1e8) || cells != std::floor(cells))
                throw InputError("'{}' is not a number of cells", words[axis]);
            box.cells[axis] = static_cast<int>(cells);
            box.periodic[axis] = periodic.find("xyz"[axis]) != std::string::npos;
        }
        for (const auto& [values, target] :
             {std::pair(&lower, &box.lower), {&upper, &box.upper}, {&stretch, &box.stretch}}) {
            if (values->size() > 1 && std::ssize(*values) != box.dims)
                throw InputError("--lower, --upper and --stretch take one value, or {} here",
                                 box.dims);
            for (int axis = 0; axis < box.dims && !values->empty(); ++axis)
                (*target)[axis] = (*values)[axis % values->size()];
        }
        return make_box(box);
    }
};

struct ImportCommand {
    Path in;
    Path out;
    bool split = false;
    double scale = 1;
    std::pair<int, double> extrude{0, 0};

    void add_to(CLI::App& verb) {
        verb.add_option("in", in, "A Gmsh .msh file, which may be .gz or .xz")->required();
        verb.add_option("out", out, "The .pyfrm file to write, or a .msh file")->required();
        verb.add_flag("--split", split, kSplitHelp);
        verb.add_option("--scale", scale,
                        "Multiply the coordinates, as by 0.001 from millimetres to metres")
            ->check(CLI::PositiveNumber);
        verb.add_option("--extrude", extrude,
                        "Make a 2D mesh 3D and periodic in z; LENGTH is in the new units")
            ->type_name("LAYERS LENGTH")
            ->delimiter(',')
            ->check(CLI::PositiveNumber);
    }

    NodalMesh build() const {
        if (exists(out) && exists(in) && equivalent(in, out))
            throw InputError("{} would be written over; give the output another name", in.string());
        NodalMesh mesh = read_nodal_mesh(in, split);
        for (Vec& point : mesh.points) point = scale * point;
        if (extrude.first == 0) return mesh;
        if (static_cast<double>(mesh.size()) * extrude.first > 1e9)
            throw InputError("--extrude would make over a billion elements");
        return extruded(mesh, extrude.first, extrude.second);
    }
};

void save(const NodalMesh& mesh, const Path& path) {
    write_mesh(mesh, path);
    note("wrote {}: {} of geometric order {}", path.string(), counted(mesh.size(), "element"),
         mesh.lattice.n - 1);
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
        "blew up, 5 cannot write, 6 stopped at a checkpoint.");
    app.require_subcommand(1)->fallthrough();
    const Communicator world = Communicator::world();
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
    add_run_flags(*run, options);
    run->add_flag("--resume", options.resume,
                  "Go on from the case's latest whole snapshot, if it has one");
    CLI::App* restart =
        case_verb("restart", "Go on from a snapshot")->callback([&] { code = run_verb(options); });
    add_run_flags(*restart, options);
    restart->add_option(
        "--from-mesh", options.old_mesh,
        "The snapshot's own mesh, to carry its solution to another, or from 2D to 3D");

    int ranks = 0;
    CLI::App* check =
        case_verb("check", "Find a case's faults, sizes and stable step, without a device")
            ->callback([&] { check_verb(options, ranks); });
    add_case_flags(*check, options);
    check->add_option("--ranks", ranks, "Estimate memory for this many ranks")
        ->check(CLI::PositiveNumber);

    BoxCommand box;
    CLI::App* box_verb = app.add_subcommand("box", "Write a structured mesh");
    box.add_to(*box_verb->callback([&] {
        world.on_root([&] { save(box.build(box_verb->count("--order") > 0), box.words.back()); });
    }));

    ImportCommand import;
    import.add_to(
        *app.add_subcommand("import", "Convert a Gmsh mesh to PyFR's format")->callback([&] {
            world.on_root([&] { save(import.build(), import.out); });
        }));

    add_result_commands(app);

    DevicesOptions devices;
    CLI::App* devices_command =
        app.add_subcommand("devices", "List the OpenCL devices")->callback([&] {
            world.on_root([&] { devices_verb(devices); });
        });
    devices_command->add_flag("--benchmark", devices.benchmark,
                              "Measure each device, and recommend one");
    devices_command->add_flag("--selftest", devices.selftest, "Test every kernel on each device");
    devices_command->add_option(
        "--device", devices.choice,
        "Measure or test only this one: an index, a type or part of a name");

    std::string example;
    Path folder;
    CLI::App* init = app.add_subcommand("init", "Copy an example to start from")->callback([&] {
        world.on_root([&] { init_verb(example, folder.empty() ? Path(example) : folder); });
    });
    init->add_option("name", example, "One of " + join(example_names()))->required();
    init->add_option("folder", folder, "Where to put it; by default a folder of that name");

    app.add_subcommand("keys", "Print the reference of the INI file's sections and keys")
        ->callback([] { print_note(trim(ini_reference())); });

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        if (world.is_root()) app.exit(request);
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
