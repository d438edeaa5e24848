#include "hexflux/selftest/sample_flow.hpp"

#include <algorithm>

#include "hexflux/basis/point_families.hpp"
#include "hexflux/core/stopwatch.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/reference/model_mesh.hpp"
#include "hexflux/stepping/explicit.hpp"

namespace hexflux {

namespace {

Expression formula(std::string_view text) {
    return parse_expression(text, {.variables = position_and_time(3)});
}

Mesh with_levels(Mesh mesh, const std::vector<std::int8_t>& levels) {
    if (!levels.empty()) set_levels(Communicator::self(), mesh, levels);
    return mesh;
}

Problem fitted(Problem problem, const Mesh& mesh) {
    problem.shapes = mesh.shapes();
    const std::vector<BoundaryCondition> offered = std::exchange(problem.boundaries, {});
    for (size_t i = 0; i < mesh.boundaries.size(); ++i)
        problem.boundaries.emplace_back(offered.at(i % offered.size())).gas = problem.gas;
    return problem;
}

Mesh prepared_for(const Problem& offered, Mesh mesh) {
    if (!offered.model) return mesh;
    Problem problem = fitted(offered, mesh);
    for (size_t i = 0; i < mesh.boundaries.size(); ++i)
        problem.boundaries[i].name = mesh.boundaries[i];
    prepare_for_model(Communicator::self(), mesh, problem);
    return mesh;
}

TimeSettings steps_of(double dt, System& system) {
    return {
        .scheme = &scheme_named(system.blocks().needs.sum ? "rk45" : "euler"), .end = 1, .dt = dt};
}

void take_one_step(Integrator& integrator) {
    integrator.advance({.due = [](const RunStatus&) { return true; }});
}

}  // namespace

Sample::Sample(Device& device, const NodalMesh& box, const Problem& problem, const Tuning& tuning,
               const RegisterNeeds& needs, const std::vector<std::int8_t>& levels)
    : Sample(device, with_levels(prepared_for(problem, whole_mesh(box)), levels), problem, tuning,
             needs) {}

Sample::Sample(Device& device, Mesh whole, Problem problem, const Tuning& tuning,
               const RegisterNeeds& needs)
    : mesh_(std::move(whole)),
      system_(Communicator::self(), device, mesh_, fitted(std::move(problem), mesh_), tuning,
              needs) {
    system_.agree_between_ranks();
    InitialConditions flow{{formula("1 + 0.1*sin(x)"), formula("0.1*sin(x)*cos(y)"),
                            formula("-0.1*cos(x)*sin(y)"), formula("1")}};
    if (mesh_.dims() == 3) flow.primitives.insert(flow.primitives.begin() + 3, formula("0.05"));
    flow.primitives.resize(system_.problem().variables(), formula("0.5 + 0.3*cos(x + y)"));
    system_.load(initial_state(mesh_, system_.problem(), flow, 0));
}

State Sample::typical() {
    return system_.problem().gas.conservative({1, 0, 0, mesh_.dims() == 2 ? 1.0 : 0.0, 1},
                                              mesh_.dims());
}

std::vector<double> Sample::rate(double time) {
    system_.rate(time, system_.state(), system_.scratch());
    return system_.scratch().read();
}

std::vector<double> Sample::after_a_step() {
    const TimeSettings time = steps_of(1e-5, system_);
    ExplicitIntegrator integrator(system_, time);
    take_one_step(integrator);
    return system_.state().read();
}

double Sample::throughput(double seconds) {
    const TimeSettings time = steps_of(1e-9, system_);
    ExplicitIntegrator integrator(system_, time);
    take_one_step(integrator);
    const Stopwatch watch;
    size_t steps = 0;
    for (bool more = true; more; more = watch.seconds() < seconds, ++steps)
        take_one_step(integrator);
    return static_cast<double>(steps * time.scheme->stages.size() *
                               system_.blocks().state_offsets.size()) /
           watch.seconds();
}

NodalMesh timing_box(const DeviceInfo& device, const Problem& problem) {
    const double points =
        std::min(device.type == DeviceType::cpu ? 1.5e5 * device.compute_units : 4e6,
                 static_cast<double>(device.memory) / 2000);
    const auto dense = std::ranges::find(problem.shapes, false, &Shape::is_tensor);
    const Shape& shape = dense == problem.shapes.end() ? Shape::tensor(problem.dims) : **dense;
    const auto in_cell = static_cast<double>(
        make_box({.dims = problem.dims, .shapes = {&shape}}).size() * shape.size(problem.order));
    const int cells = std::max(2, static_cast<int>(std::pow(points / in_cell, 1.0 / problem.dims)));
    return make_box({.dims = problem.dims, .cells = {cells, cells, cells}, .shapes = {&shape}});
}

NodalMesh half_curved_box(const Shapes& shapes) {
    const int dims = shapes[0]->dims;
    // A mixed box needs more cells, for each of its shapes to meet every orientation of a face.
    const int cells = shapes.size() > 1 ? 4 : 2;
    NodalMesh box = make_box({.dims = dims,
                              .cells = {cells, cells, cells},
                              .periodic = {false, false, false},
                              .order = 2,
                              .shuffle = true,
                              .shapes = shapes});
    for (Vec& point : box.points) {
        const auto [x, y, z] = static_cast<const std::array<double, 3>&>(point);
        point += 0.04 * std::max(x, 0.0) *
                 Vec(std::sin(y + z), std::cos(x + z), dims == 3 ? std::sin(x - y) : 0);
    }
    return box;
}

Stabilisation sample_smoothing(const Shapes& shapes, int order) {
    const auto rule_on = [&](const Shape& shape) {
        const std::string family = rule_families(shape)[0];
        return rule_of_degree(shape, family, 2 * order + 2)
            .value_or(PointSet::collapsed_gauss(shape, 2 * order + 2));
    };
    return {.volume_rules = {shapes, rule_on},
            .face_rules = {face_shapes_of(shapes), rule_on},
            .artificial_viscosity = ArtificialViscosity{0.05, -4, 3},
            .modal_filter = ModalFilter{.alpha = 2, .sharpness = 2, .cutoff = 1},
            .vreman = Vreman{}};
}

Problem sample_problem(int dims, int order, Precision precision) {
    return {.dims = dims,
            .order = order,
            .precision = precision,
            .viscous = true,
            .gas = {.mu = 0.05, .prandtl = 0.71},
            .ldg_tau = 0.1,
            .shapes = {&Shape::tensor(dims)}};
}

Problem sample_rotor(int dims, int order, Precision precision, const Model* model) {
    Problem problem = sample_problem(dims, order, precision);
    problem.gas.mu = 1e-3;
    problem.scalars = {{"dye", 0.7, 0.9}, {"age", 2, 0.5}};
    if (model != nullptr) problem.use_model(*model);
    problem.frame = {Vec(dims == 3 ? 0.02 : 0, dims == 3 ? -0.03 : 0, 0.05), Vec(0.5, 1, 0)};
    const std::vector<std::pair<std::string_view, std::string_view>> boundaries{
        {"no-slp-isot-wall", "wall-model = equilibrium\ndye = 0.2*x"},
        {"far-field", "age = 0.3 + 0.1*y"},
        {"no-slp-flux-wall", "wall-model = equilibrium\nframe = fixed"},
        {"no-slp-adia-wall", "age = 1"},
        {"symmetry", ""},
        {"sub-in-frv", "dye = 1"}};
    for (const auto& [type, keys] : boundaries)
        problem.boundaries.push_back(sample_boundary(boundary_type(type), problem, keys));
    return problem;
}

BoundaryCondition sample_boundary(const BoundaryType& type, Problem problem,
                                  std::string_view more_keys) {
    static const std::map<std::string, std::string_view> values{{"rho", "1.1"},
                                                                {"u", "0.3 + 0.1*sin(y + t)"},
                                                                {"v", "0.05"},
                                                                {"w", "-0.02"},
                                                                {"p", "1 + 0.02*cos(x)"},
                                                                {"cpTw", "3.6"},
                                                                {"cpT", "3.4"},
                                                                {"q", "0.2*cos(x)"},
                                                                {"h", "0.3"},
                                                                {"T-ambient", "1.4"},
                                                                {"pt", "1.5"},
                                                                {"cpTt", "3.8"},
                                                                {"theta", "10"},
                                                                {"phi", "80"}};
    std::string text =
        fmt::format("[{}sample]\ntype = {}\n{}\n", kBoundaryPrefix, type.name, more_keys);
    for (const auto* keys : {&type.given, &type.other_keys}) {
        for (const Key& key : *keys) {
            const bool numeric = key.type == Key::Type::number || key.type == Key::Type::integer;
            if (!numeric && values.contains(key.name)) {
                text += fmt::format("{} = {}\n", key.name, values.at(key.name));
            } else if (!key.fallback && (numeric || key.type == Key::Type::expression)) {
                text +=
                    fmt::format("{} = {}\n", key.name, std::clamp(1.0, key.lowest, key.highest));
            } else if (!key.fallback && key.type == Key::Type::choice) {
                text += fmt::format("{} = {}\n", key.name, key.choices[0]);
            }
        }
    }
    Faults faults;
    Config config(Ini(text, type.name, faults), "", faults);
    problem.gas.gas_constant = 0.9;
    BoundaryCondition condition = read_boundaries(config, {"sample"}, problem, true)[0];
    faults.report();
    return condition;
}

}  // namespace hexflux
