#include "hexflux/setup/restart.hpp"

#include <algorithm>

#include "hexflux/adapt/least_orders.hpp"
#include "hexflux/adapt/order_control.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/post/transfer.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/setup/state_conversion.hpp"

namespace hexflux {

namespace {

// By SECTION.KEY, as --set names them.
std::map<std::string, std::string> values_in(const std::string& resolved_config) {
    Faults ignored;
    Ini ini(resolved_config, "", ignored);
    std::map<std::string, std::string> values;
    for (const IniSection& section : ini.sections()) {
        for (const IniEntry& entry : section.entries)
            values[section.name + "." + entry.key] = entry.value;
    }
    return values;
}

// A damaged file comes first, to be passed over with a warning.
std::int64_t steps_in(const std::string& snapshot) {
    try {
        return read_snapshot_header(snapshot).state.accepted;
    } catch (const InputError&) {
        return std::numeric_limits<std::int64_t>::max();
    }
}

// The fields after the flow's own are densities of scalars, which need not be the case's.
void scale_solution(const Case& setup, const StreamScales& from, const StreamScales& to,
                    Restart& restart) {
    const SnapshotHeader& header = restart.header;
    const int flow = setup.problem.equations().flow_variables();
    const auto offsets = ElementOffsets::at_points(setup.mesh, header.order, header.fields.size());
    for (int element = 0; element < setup.mesh.size(); ++element) {
        const std::span<double> values = Restart::rows_of(restart, setup.mesh, offsets, element);
        const int points = setup.mesh.shape_of(element).size(restart.order_of(element));
        for (int point = 0; point < points; ++point) {
            const auto at = [&](int v) -> double& { return values[v * points + point]; };
            State before{};
            for (int v = 0; v < flow; ++v) before[v] = at(v);
            const State after = in_other_stream(before, setup.problem, from, to);
            for (int v = 0; v < std::ssize(header.fields); ++v)
                at(v) = v < flow ? after[v] : at(v) * after[0] / before[0];
        }
    }
}

// A flow that is uniform along an extruded span would stay so, to the last bit. Changing only the
// eddy viscosity breaks that symmetry, conserves, and makes no sound.
ElementValues stirred(ElementValues state, const Case& setup) {
    constexpr double kStirring = 0.2;
    return [state = std::move(state), &setup](int element, std::span<double> values) {
        state(element, values);
        const double factor =
            1 + kStirring * signed_fraction(hash_text("stirring", setup.mesh.indices[element]));
        for (double& value : values.last(values.size() / setup.problem.variables()))
            value *= factor;
    };
}

// `old` is in slices, and is as the snapshot has it.
void transfer_from(const Communicator& comm, const Case& setup, Mesh old, Restart& restart) {
    old = partition(comm, std::move(old), std::vector<double>(comm.size(), 1));
    std::optional<StoredFlow> flow;
    comm.together([&] { flow.emplace(old, restart.path); });
    Transferred result = transfer_solution(comm, *flow, setup.mesh, setup.problem);
    const auto outside = static_cast<std::int64_t>(comm.sum(result.outside));
    if (outside == setup.points())
        throw InputError("no part of {} is within {}", setup.mesh.file, old.file);
    if (outside > 0)
        warn("{} of {} points are outside {}, and take the values at its edge", outside,
             setup.points(), old.file);
    restart.values = std::move(result.values);
    restart.header.fields = std::move(result.fields);
    restart.orders = setup.mesh.orders;
    restart.extras.clear();
    restart.header.order = setup.problem.order;
    restart.header.parts = snapshot_parts(setup.mesh, setup.problem.at_solution_points());
    // The step that suited the old mesh may not suit this one.
    std::erase_if(restart.header.state.records,
                  [](const auto& record) { return record.first.starts_with("intg/"); });
}

// The order of a spin-up that did not adapt says nothing of what the flow needs.
void take_up_mesh(const Communicator& comm, Case& setup, Mesh stored, const Restart& restart) {
    const Problem& problem = setup.problem;
    const RunState& saved = restart.header.state;
    if (restart.header.is_refined) {
        setup.mesh = std::move(stored);
        prepare_mesh(comm, setup);
    }
    std::vector<std::int8_t> orders = least_orders(setup.mesh, problem);
    for (int element = 0; element < setup.mesh.size(); ++element)
        orders[element] = static_cast<std::int8_t>(
            std::clamp<int>(restart.order_of(element), orders[element], problem.order));
    if (!setup.time.steady && !OrderControl::has_record(saved))
        orders = first_orders(comm, setup.mesh, problem, setup.adapt.value(),
                              setup.starts_low(saved.time));
    set_case_orders(comm, setup, std::move(orders));
}

}  // namespace

Restart open_restart(const Communicator& comm, const Path& path) {
    Restart restart{path};
    comm.together([&] { restart.header = read_snapshot_header(path); });
    if (restart.header.kind != "soln")
        throw InputError("{} holds '{}' data, and not a solution to restart from", path.string(),
                         excerpt(restart.header.kind));
    if (restart.header.partial)
        throw InputError("{} holds only a region of the mesh, so a run cannot restart from it",
                         path.string());
    return restart;
}

void read_solution(const Communicator& comm, Case& setup, Restart& restart) {
    const SnapshotHeader& header = restart.header;
    if (!header.is_adapted && !setup.roots) {
        restart.values =
            read_snapshot_values(comm, setup.mesh, header, restart.path, restart.extras);
    } else {
        Mesh stored = mesh_as_in_snapshot(comm, setup.roots ? *setup.roots : setup.mesh, header,
                                          restart.path);
        const bool takes_up = setup.adapt && restart.use == Restart::Use::continued &&
                              (header.is_refined || !setup.mesh.is_refined);
        if (!takes_up && comm.any(stored.leaves != setup.mesh.leaves))
            return transfer_from(comm, setup, std::move(stored), restart);
        restart.values = read_snapshot_values(comm, stored, header, restart.path, restart.extras);
        restart.orders = stored.orders;
        if (takes_up) take_up_mesh(comm, setup, std::move(stored), restart);
    }
    const Names wanted = Equations{setup.problem.dims}.conservative_names();
    const Names& fields = restart.header.fields;
    if (fields.size() < wanted.size() ||
        !std::equal(wanted.begin(), wanted.end(), fields.begin())) {
        throw InputError("{} holds {}, and not {}", restart.path.string(), excerpt(join(fields)),
                         join(wanted));
    }
}

void transfer_solution(const Communicator& comm, const Case& setup, const Path& old_mesh,
                       Restart& restart) {
    transfer_from(comm, setup, read_mesh_of(restart.path, old_mesh, comm), restart);
}

std::optional<Restart> find_resumable(const Communicator& comm, Case& setup, CaseFiles* files) {
    Names candidates;
    comm.on_root([&] {
        for (const Path& path : files->resumable(setup.mesh.file))
            candidates.push_back(path.string());
        // A steady case's snapshots are all of one time.
        if (setup.time.steady) std::ranges::stable_sort(candidates, std::greater{}, steps_in);
    });
    comm.broadcast(candidates);
    for (const std::string& path : candidates) {
        try {
            Restart restart = open_restart(comm, path);
            read_solution(comm, setup, restart);
            return restart;
        } catch (const Error& error) {
            if (error.code() != ExitCode::bad_input) throw;
            warn("passing over a snapshot: {}", error.what());
            if (files != nullptr) files->mark_damaged(path);
        }
    }
    return std::nullopt;
}

void print_changed_keys(const Case& setup, const Restart& restart) {
    constexpr std::string_view kUnset = "(not set)";
    std::map<std::string, std::string> before = values_in(restart.header.resolved_config);
    std::map<std::string, std::string> now = values_in(setup.resolved_config);
    for (const auto& entry : before) now.emplace(entry.first, kUnset);
    for (const auto& [key, value] : now) {
        const std::string& earlier = before.emplace(key, kUnset).first->second;
        // PyFR's files lack the defaults, and those of `restart` lack the initial conditions.
        if (earlier == kUnset && (!restart.header.ours || key.starts_with("soln-ics."))) continue;
        if (earlier != value) note("changed   {}: {} -> {}", key, excerpt(earlier), excerpt(value));
    }
}

void keep_only_guess(const Case& setup, Restart& restart) {
    SnapshotHeader& header = restart.header;
    header.state = {.time = setup.time.start, .records = std::move(header.state.records)};
    restart.extras.clear();
    const std::optional<StreamScales> stream = stream_scales(setup.problem);
    if (!stream || !restart.stream) return;
    // One boundary's speed need not be the scale of the whole flow, unless it is [free-stream]'s.
    StreamScales own = *restart.stream;
    if (!setup.problem.stream) own.speed = stream->speed;
    if (own != *stream) scale_solution(setup, own, *stream, restart);
}

void fit_to_stream(const Case& setup, Restart& restart) {
    const Problem& problem = setup.problem;
    if (!problem.stream) return;
    Faults ignored;
    Ini ini(restart.header.resolved_config, "", ignored);
    const Gas gas{
        .gamma = parse_number(ini.value("constants", "gamma")).value_or(problem.gas.gamma),
        .gas_constant = parse_number(ini.value("solver", "gas-constant"))};
    Config config(std::move(ini), "", ignored);
    const std::optional<Stream> earlier = read_stream(config, gas, problem.dims);
    // In time and in the same units, a change of the stream is a real gust.
    if (!earlier || (!setup.time.steady && gas.gas_constant == problem.gas.gas_constant)) return;
    const StreamScales from{earlier->density, earlier->speed, earlier->pressure};
    const StreamScales to = stream_scales(problem).value();
    if (from == to) return;
    note("scaled    the snapshot's flow, from its own stream at Mach {:.6g} to this one",
         earlier->mach);
    scale_solution(setup, from, to, restart);
}

std::string equation_settings(const std::string& resolved_config) {
    Faults ignored;
    Ini ini(resolved_config, "", ignored);
    std::erase_if(ini.sections(), [](const IniSection& section) {
        const std::string& name = section.name;
        const bool of_solver = name.starts_with("solver") && name != time_schema().name;
        return !of_solver && name != "constants" && !name.starts_with(kBoundaryPrefix);
    });
    return ini.text();
}

bool has_same_equations(const Case& setup, const Restart& restart) {
    return restart.header.mesh_uuid == setup.mesh.uuid &&
           equation_settings(restart.header.resolved_config) ==
               equation_settings(setup.resolved_config);
}

ElementValues restart_state(const Case& setup, const Restart& restart) {
    const Problem& problem = setup.problem;
    const SnapshotHeader& header = restart.header;
    const auto offsets = ElementOffsets::at_points(setup.mesh, header.order, header.fields.size());
    const auto conversion = std::make_shared<StateConversion>(setup.mesh, header, problem);
    const Names names = problem.equations().conservative_names();
    const PerKind maps = solution_point_maps(setup.mesh, problem);
    const bool adds_model = problem.model && !contains(header.fields, names.back());
    const std::shared_ptr<PointPhysics> physics = point_physics(problem);

    return [=, &setup, &restart, &problem](int element, std::span<double> values) {
        const size_t points = values.size() / names.size();
        const std::span<const double> stored =
            Restart::rows_of(restart, setup.mesh, offsets, element);
        const std::optional<std::vector<double>> converted =
            (*conversion)(element, restart.order_of(element), stored);
        const bool same = !converted;
        for (size_t v = 0; v < names.size(); ++v) {
            const auto row = values.subspan(v * points, points);
            if (!contains(restart.header.fields, names[v]) ||
                (adds_model && v + problem.model_variables() >= names.size())) {
                const std::vector<double> scalar =
                    setup.initial_scalars.at(v - problem.equations().flow_variables())
                        .evaluate(
                            variables_at(maps[element].positions(setup.mesh.nodes_of(element)),
                                         restart.header.state.time),
                            points);
                std::ranges::transform(scalar, values, row.begin(), std::multiplies{});
                continue;
            }
            std::copy_n((same ? stored.data() : converted->data()) +
                            index_in(restart.header.fields, names[v]) * points,
                        points, row.begin());
        }
        for (size_t point = 0; point < points && adds_model; ++point) {
            const State u = physics->with_inflow_turbulence(
                problem.equations().state_at(values, static_cast<int>(point)));
            for (size_t v = 0; v < names.size(); ++v) values[v * points + point] = u[v];
        }
        if (!same && problem.stabilisation.entropy_filter) return;  // It removes the overshoots.
        if (!same && setup.adapt) keep_physical(problem, values);
        for (int point = 0; std::cmp_less(point, points); ++point) {
            if (const auto fault =
                    why_unphysical(problem.equations().state_at(values, point), problem)) {
                throw InputError(
                    "{}: {}{} in element {}, at {}", restart.path.string(),
                    same ? "" : "at the new order, ", *fault, setup.mesh.labels[element],
                    format_position(centre(setup.mesh.nodes_of(element)), problem.dims));
            }
        }
    };
}

ElementValues first_state(const Case& setup, const Restart* restart) {
    ElementValues state =
        restart != nullptr
            ? restart_state(setup, *restart)
            : initial_state(setup.mesh, setup.problem, setup.initial.value(), setup.time.start);
    if (!setup.problem.resolves_eddies() || setup.problem.dims == 2) return state;
    const bool has_eddies = restart != nullptr &&
                            values_in(restart->header.resolved_config)["solver.turbulence-model"] ==
                                setup.problem.model.value().name;
    return has_eddies ? state : stirred(std::move(state), setup);
}

}  // namespace hexflux
