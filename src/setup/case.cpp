#include "hexflux/setup/case.hpp"

#include <algorithm>

#include "hexflux/adapt/order_control.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/lines.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/periodic_axes.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/reference/model_mesh.hpp"
#include "hexflux/setup/boundary_checks.hpp"
#include "hexflux/setup/defaults.hpp"
#include "hexflux/setup/element_keys.hpp"
#include "hexflux/setup/formulation.hpp"
#include "hexflux/setup/frame_check.hpp"
#include "hexflux/setup/inlet_angles.hpp"
#include "hexflux/setup/interface_checks.hpp"
#include "hexflux/setup/schemas.hpp"
#include "hexflux/setup/temperature_check.hpp"
#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

constexpr std::uintmax_t kLargestIni = 16 << 20;

Config open_config(const Communicator& comm, const RunOptions& options,
                   const SnapshotHeader* restart, Path& ini_path, Faults& faults) {
    std::string text;
    std::string shown = options.ini.string();
    if (options.ini.empty()) {
        text = restart->config();
        shown = restart->config_name(options.snapshot);
        ini_path = restart->ours ? Path(restart->config_file) : absolute(Path("restart.ini"));
    } else {
        comm.on_root([&] {
            const std::string extension = options.ini.extension().string();
            if (contains({".msh", ".xz", ".gz", ".pyfrm", ".pyfrs"}, extension))
                throw InputError(
                    "{} is not an INI file; the mesh comes first, and the INI file last", shown);
            if (is_regular_file(options.ini) && file_size(options.ini) > kLargestIni)
                throw InputError("{} is over {}, too large for an INI file", shown,
                                 format_bytes(kLargestIni));
            text = read_file(options.ini);
        });
        comm.broadcast(text);
        ini_path = absolute(options.ini);
    }
    Ini ini(text, shown, faults);
    for (const std::string& assignment : options.overrides) ini.override(assignment, faults);
    return {std::move(ini), options.ini.empty() ? folder_of(ini_path) : options.ini.parent_path(),
            faults};
}

// Without a mesh, the INI file is checked against what it implies of one.
Mesh implied_mesh(Config& config, const Names& boundaries) {
    static const SectionSchema probe{"soln-ics", "", {Key::expression("w", "")}};
    const Shape& shape = Shape::tensor(config.open(probe).has("w") ? 3 : 2);
    return {.parts = {{{&shape}}}, .boundaries = boundaries};
}

// Faults that depend on a rank's own elements, of which each place's first is kept.
void check_values(const Communicator& comm, const Case& setup, Faults& faults) {
    Faults local;
    check_boundary_values(setup.mesh, setup.problem, setup.time.start, local);
    Names places;
    for (const std::string& line : comm.gather_lines(local.errors())) {
        const std::string place = line.substr(0, line.find(" is "));
        if (!contains(places, place)) faults.error("", line);
        places.push_back(place);
    }
}

void refuse_outputs_over_inputs(const CaseOutputs& outputs, const RunOptions& options,
                                std::set<Path> inputs, Faults& faults) {
    inputs.insert({options.mesh, options.ini, options.old_mesh});
    const auto is_same = [](const Path& a, const Path& b) {
        std::error_code absent;
        return equivalent(a, b, absent);
    };
    const auto refuse = [&](const Path& input) {
        faults.error("", fmt::format("{} is read by this case, and would be written over or "
                                     "removed; give the output another name",
                                     input.string()));
    };
    for (const Path& input : inputs) {
        for (const NamePattern* series : outputs.series) {
            if (series->matches(input) && is_same(series->folder() / input.filename(), input))
                refuse(input);
        }
    }
    // A series may hold the snapshot of a restart, but nothing else may take its place.
    inputs.insert(options.snapshot);
    for (const Path& input : inputs) {
        const auto is_input = [&](const Path& output) { return is_same(input, output); };
        if (std::ranges::any_of(outputs.histories, is_input) || is_input(options.stop_file) ||
            is_input(options.output_list) || is_input(options.table))
            refuse(input);
    }
}

// A steady run adapts until the figures of its answer are accurate.
void refuse_steady_adaptation_without_figures(Config& config, const Case& setup) {
    const Question& question = setup.question;
    if (setup.adapt && setup.time.steady && setup.mesh.total > 0 && !question.coefficients &&
        question.inlets.empty() && question.rotor.empty())
        config.refuse(adapt_schema().name,
                      "needs a force coefficient, a mass flow or a torque to judge a steady flow "
                      "by, and this case has none");
}

void give_orders(const Communicator& comm, Case& setup, const std::optional<AskedOrders>& asked) {
    Mesh& mesh = setup.mesh;
    const Problem& problem = setup.problem;
    if (!problem.has_lower_orders && !mesh.has_hanging_faces()) return;
    if (!setup.roots && problem.has_lower_orders) setup.roots = mesh;
    const auto highest = static_cast<std::int8_t>(problem.order);
    set_case_orders(comm, setup,
                    asked         ? asked->of_elements
                    : setup.adapt ? first_orders(comm, mesh, problem, *setup.adapt,
                                                 setup.starts_low(setup.time.start))
                                  : std::vector(mesh.size(), highest));
    if (setup.adapt && static_cast<double>(setup.points()) > setup.adapt->most_points)
        throw InputError(
            "[{}] has max-points = {}, but {} has {} at the lowest orders that it can take",
            adapt_schema().name, setup.adapt->most_points, mesh.file, setup.points());
}

}  // namespace

std::int64_t Case::snapshots() const {
    std::int64_t count = 0;
    for (const auto& plugin : plugins) count += plugin->traits().snapshots;
    return count;
}

CaseOutputs Case::outputs() const {
    CaseOutputs outputs{ini.stem().string(), resolved_config};
    for (const auto& plugin : plugins) {
        const PluginTraits traits = plugin->traits();
        if (traits.series != nullptr) outputs.series.push_back(traits.series);
        if (traits.history != nullptr) outputs.histories.push_back(traits.history->path);
    }
    return outputs;
}

Case read_case(const Communicator& comm, const RunOptions& options, const SnapshotHeader* restart) {
    Case setup;
    setup.split = options.split;
    Faults faults;
    Config config = open_config(comm, options, restart, setup.ini, faults);
    const Names conditioned = conditioned_boundaries(config);
    try {
        setup.mesh =
            read_mesh(comm, options.mesh, {options.split, conditioned, read_periodic_axes(config)});
    } catch (const Error& error) {
        if (error.code() != ExitCode::bad_input) throw;
        faults.error("", error.what());
        setup.mesh = implied_mesh(config, conditioned);
    }

    for (const std::string& name : interface_boundaries(config)) setup.mesh.roles.erase(name);
    const Surroundings surroundings(comm, setup.mesh);
    supply_inlet_angles(comm, config, setup.mesh);
    supply_defaults(config, surroundings, restart != nullptr ? restart->fields : Names{});
    refine_as_asked(comm, config, setup);
    const std::optional<AskedOrders> orders = read_orders(comm, config, setup.mesh);
    setup.problem = read_problem(config, setup.mesh.shapes(), setup.mesh.boundaries,
                                 orders ? orders->highest : 1, setup.mesh.zones);
    setup.problem.has_lower_orders = orders || config.open(adapt_schema()).present();
    const bool is_implicit_unasked = supply_formulation(comm, config, setup);
    setup.time = read_time_settings(config, setup.problem);
    if (is_implicit_unasked) setup.time.implicit.value().is_unasked = true;
    fit_flux_to_mach(config, setup);
    if (faults.errors().empty())
        setup.problem.stiffness_weights = stiffness_weights(setup.time, setup.problem);
    setup.adapt = read_adapt_settings(config, setup.problem, setup.time);
    if (setup.time.steady) setup.time.steady->adapts = setup.adapt.has_value();
    if (orders && setup.adapt)
        open_problem_section(config, "solver")
            .refuse("order", "with [solver-adapt] it is the highest order, and must be a number");
    if (!setup.problem.scalars.empty() || setup.problem.stream)
        setup.initial_scalars = read_initial_scalars(config, setup.problem);
    if (restart == nullptr) setup.initial = read_initial_conditions(config, setup.problem);
    config.skip("soln-ics");
    if (setup.time.implicit) setup.time.implicit->starts_impulsively = starts_impulsively(setup);
    setup.device = read_device_settings(config);
    setup.device.request.needs_double = setup.problem.precision == Precision::float64;
    supply_references(config, setup.problem, surroundings);
    supply_writer(config, setup.problem, setup.time, setup.ini);
    setup.plugins = read_plugins(config, setup.problem, setup.time);
    if (setup.time.steady) refuse_what_is_unsteady(config, setup.problem);
    if (setup.time.steady || setup.time.implicit) blend_far_fields(setup.problem);
    refuse_misplaced_vortex(config, setup, surroundings);
    refuse_misplaced_interfaces(config, setup);
    setup.question = read_question(config, setup.problem, surroundings);

    refuse_steady_adaptation_without_figures(config, setup);

    Names known;
    for (const SectionSchema* schema : fixed_schemas()) known.push_back(schema->name);
    for (const std::string& name : setup.mesh.boundaries)
        known.push_back(std::string(kBoundaryPrefix) + name);
    config.finish(known);
    for (const std::string& key : options.varied_keys) {
        if (faults.errors().empty() && !config.has_effect(key))
            faults.error("--set " + key,
                         "nothing reads this key, so every point would be the same");
    }
    // Tables are read by every rank, and one may see files that another does not.
    comm.together([&] {
        refuse_outputs_over_inputs(setup.outputs(), options, config.inputs(), faults);
        faults.report();
    });
    give_orders(comm, setup, orders);
    prepare_mesh(comm, setup);
    if (restart == nullptr) check_values(comm, setup, faults);
    if (restart == nullptr && faults.errors().empty()) check_temperatures(comm, setup, faults);
    if (faults.errors().empty()) check_total_pressures(comm, setup, faults);
    check_inlet_angles(comm, setup, faults);
    check_frame(comm, setup, faults);
    check_interfaces(comm, setup, faults);
    faults.report();

    setup.source_config = config.source_text();
    setup.resolved_config = config.resolved_text();
    return setup;
}

void prepare_mesh(const Communicator& comm, Case& setup) {
    if (setup.problem.model) {
        prepare_for_model(comm, setup.mesh, setup.problem, setup.time.needs_newton());
    } else if (setup.time.needs_newton()) {
        find_lines(comm, setup.mesh, true);
    }
}

void set_case_orders(const Communicator& comm, Case& setup, std::vector<std::int8_t> orders) {
    // So an element keeps its volume, and its mass, when its order changes.
    for (MeshPart& part : setup.mesh.parts) part.has_exact_areas = setup.adapt.has_value();
    set_orders(comm, setup.mesh, std::move(orders), setup.problem.order);
}

void fit_precision_to_newton(Case& setup, bool has_double) {
    if (!setup.time.needs_newton() || setup.problem.precision == Precision::float64) return;
    if (has_double) {
        setup.problem.precision = Precision::float64;
        return note("precision double, which Newton's method needs");
    }
    if (setup.time.implicit)
        throw InputError("formulation = implicit needs a device with double precision");
    if (setup.problem.stabilisation.shock_viscosity)
        throw InputError(
            "shock-capturing = auto needs Newton's method, and so a device with double precision");
    setup.time.steady.value().by_newton = false;
    setup.problem.sound_fraction = 1;
    note("method    explicit steps, since Newton's method needs a device with double precision");
}

}  // namespace hexflux
