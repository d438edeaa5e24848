#include "hexflux/selftest/known_answers.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

#include "hexflux/mesh/edit/join.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "hexflux/reference/eddies.hpp"
#include "hexflux/reference/initial_state.hpp"
#include "hexflux/reference/stable_step.hpp"
#include "hexflux/sampling/boundary_integrals.hpp"
#include "hexflux/sampling/running_sums.hpp"
#include "hexflux/sampling/volume_integrals.hpp"
#include "hexflux/selftest/audit.hpp"
#include "hexflux/selftest/sample_flow.hpp"
#include "hexflux/stepping/explicit.hpp"
#include "hexflux/stepping/power_iteration.hpp"
#include "hexflux/stepping/stiffness_kernel.hpp"
#include "hexflux/system/budget.hpp"

namespace hexflux {

namespace {

// Throws unless `found` equals `expected` within the tolerance, which by default is round-off.
void expect_of(const Device& device, std::string_view kernels, double found, double expected,
               std::optional<double> tolerance = {}) {
    if (std::abs(found - expected) <=
        tolerance.value_or(1000 * epsilon_of(device.precision())) * std::abs(expected))
        return;
    throw DeviceError("the self-test failed: kernel '{}' gives {}, not {}, on {}, driver {}",
                      kernels, found, expected, device.info().name, device.info().driver);
}

// Triangles and quads.
NodalMesh small_mixed_plane(bool periodic) {
    return make_box({.dims = 2,
                     .cells = {3, 2, 1},
                     .periodic = {periodic, periodic, periodic},
                     .shapes = Shape::with_dims(2)});
}

}  // namespace

void audit_plugin_kernels(Device& device, const Tuning& tuning) {
    Sample sample(device, small_mixed_plane(false),
                  {.dims = 2,
                   .precision = device.precision(),
                   .boundaries = {sample_boundary(boundary_type("slp-adia-wall"), {.dims = 2})}},
                  tuning);
    System& system = sample.system();
    Blocks& blocks = system.blocks();
    const auto formula = [](std::string_view text) {
        return parse_expression(text, {.variables = field_variable_names({2})});
    };
    system.load(initial_state(
        blocks.mesh, blocks.problem,
        {{formula("2"), formula("0.5"), formula("0"), formula("3 + 0.2*x + 0.1*y")}}, 0));
    constexpr double kPi = std::numbers::pi;
    constexpr double kSide = 2 * kPi;

    expect_of(device, "integrands",
              VolumeIntegrals(system.flow(), {{formula("p + grad_p_x")}}).evaluate(0)[0],
              3.2 * kSide * kSide);
    const auto of_degree_5 = [](const Shape& shape) { return PointSet::collapsed_gauss(shape, 5); };
    const VolumeIntegrals::Settings fine{.integrands = {formula("p*x^4")},
                                         .rules = {blocks.mesh.shapes(), of_degree_5}};
    expect_of(device, "resample', or 'element_terms",
              VolumeIntegrals(system.flow(), fine).evaluate(0)[0],
              0.6 * std::pow(kPi, 4) * kSide * kSide);

    BoundaryIntegrals low_x(
        system.flow(), {index_in(blocks.mesh.boundaries, "xlo"), {}, "sampling/forces.cl", 12});
    expect_of(device, "gather_fields', 'interpolate' or 'face_integrals", low_x.evaluate(0)[0],
              -(3 - 0.2 * kPi) * kSide);

    RunningSums sums(system.flow(), {formula("rho*t")});
    sums.open(1);
    sums.advance(2);
    sums.advance(4);
    const std::vector<double> totals = sums.read();
    for (const MeshPart& part : blocks.mesh.parts)
        expect_of(device, "average",
                  sums.statistics(sums.offsets().of(totals, part.first))[0].value[0], 5);
}

// A source term makes every variable decay much faster than waves cross an element, so the decay
// rate is the spectral radius.
void audit_step_kernels(Device& device, const Tuning& tuning) {
    constexpr double kDecay = 1e4;
    Problem problem{.dims = 2, .precision = device.precision()};
    problem.sources.damping = Expression(kDecay);
    for (int v = 0; v < problem.variables(); ++v)
        problem.sources.terms.push_back(compose(
            "-k*u",
            {{"k", Expression(kDecay)}, {"u", Expression::variable(kFirstFieldVariable + v)}}));
    Sample sample(device, small_mixed_plane(true), problem, tuning);
    System& system = sample.system();
    Vector workspace(system.blocks(), "workspace");
    expect_of(device, "disturb', or 'respond",
              PowerIteration(system, workspace, Scheme{}.centre).spectral_radii(0, {}, {kDecay})[0],
              kDecay, 0.01);

    Blocks& blocks = system.blocks();
    const StiffnessEstimator estimate(blocks.mesh, blocks.problem);
    const std::vector<double> state = system.state().read();
    double greatest = 0;
    for (int element = 0; element < blocks.mesh.size(); ++element) {
        greatest = std::max(greatest,
                            estimate(element, blocks.state_offsets.of(state, element), 0).total());
    }
    expect_of(device, "stiffness", StiffnessKernel(system).greatest(0) - kDecay, greatest - kDecay,
              0.01);

    workspace.assign(system.state());
    workspace.scale(3);
    workspace.add_difference(2, workspace, system.state());
    expect_of(device, "combine', or 'dot_product", workspace.dot(system.state()),
              7 * std::inner_product(state.begin(), state.end(), state.begin(), 0.0));
}

// In a gas at rest, a source makes the density decay too fast for the step, so the scheme's own
// polynomials give the noise, and the source gives the budget.
void audit_watch_kernels(Device& device, const Tuning& tuning) {
    constexpr double kDecay = 5;
    constexpr double kExcess = 0.01;
    Problem problem{.dims = 2, .precision = device.precision()};
    problem.sources.terms.resize(problem.variables());
    problem.sources.terms[0] = compose(
        "k*(1 - u)", {{"k", Expression(kDecay)}, {"u", Expression::variable(kFirstFieldVariable)}});
    Sample sample(device, small_mixed_plane(true), problem, tuning);
    System& system = sample.system();
    const Expression zero(0);
    system.load(initial_state(system.blocks().mesh, system.problem(),
                              {{Expression(1 + kExcess), zero, zero, Expression(1e-12)}}, 0));
    expect_of(device, "element_totals", BudgetMeter(system).measure(0).gain[0],
              -kDecay * kExcess * std::pow(2 * std::numbers::pi, 2), 1e-3);

    const TimeSettings time{.scheme = &scheme_named("rk45"), .end = 1, .dt = 1};
    Vector kept(system.blocks(), "kept");
    NoiseWatch watch(system, kept, time);
    const Stepper stepper(time);
    int number = 0;
    for (const Stage& stage : stepper.stages(stepper.plan(1))) {
        system.stage(stage);
        watch.after_stage(number++);
    }
    const NoiseEstimate estimate(*time.scheme);
    const auto changes = time.scheme->stage_changes(-kDecay);
    expect_of(device, "keep_points', or 'find_noise", watch.noise().of_levels[0],
              std::abs(changes.back() - estimate.weights[0] * changes[estimate.stages[0]] -
                       estimate.weights[1] * changes[estimate.stages[1]]) *
                  kExcess / (1 + kExcess),
              1e-3);
}

void audit_mortar_kernels(Device& device, const Tuning& tuning) {
    constexpr int kOrder = 2;
    const Communicator self = Communicator::self();
    const Mesh roots =
        whole_mesh(make_box({.cells = {3, 2, 2}, .curve = 0.1, .order = 2, .shuffle = true}));
    std::vector<std::uint8_t> axes(roots.size());
    axes.front() = 0b011;
    Mesh mesh = halved(self, roots, roots, axes, 1).mesh;
    std::vector<std::int8_t> orders(mesh.size(), kOrder);
    for (size_t element = 0; element < orders.size(); element += 3) --orders[element];
    set_orders(self, mesh, orders, kOrder);
    Sample sample(device, partition(self, std::move(mesh), {1}),
                  sample_problem(3, kOrder, device.precision()), tuning);
    System& system = sample.system();
    const double volume = std::pow(2 * std::numbers::pi, 3);
    const State gain = BudgetMeter(system).measure(0).gain;
    for (int v = 0; v < system.problem().variables(); ++v)
        expect_of(device, "pass_fluxes", volume + gain[v], volume);

    const Expression one(1);
    system.load(initial_state(system.blocks().mesh, system.problem(), {std::vector(5, one)}, 0));
    expect_of(device, "pass_traces", 1 + std::ranges::max(sample.rate(0)), 1);
    audit_kernels(system, sample.typical(), 0, system.blocks().mesh.size());
}

// In a gas at rest, du/dt is the source term alone.
void audit_source_kernels(Device& device, const Tuning& tuning) {
    constexpr double kTime = 7.3;
    constexpr double kDensity = 1.5;
    const Turbulence plane{.length = 1.5,
                           .sigma = 0.7,
                           .rms = 0.5,
                           .density_per_speed = 0.3,
                           .spans = {4.5, 2.5},
                           .axes = {{Vec(0, 1, 0), Vec(0, 0, 1), Vec(1, 0, 0)}},
                           .seed = 5};
    Problem problem = sample_problem(3, 3, device.precision());
    problem.sources.turbulence = {plane};
    Sample sample(device, make_box({.cells = {3, 3, 3}}), problem, tuning);
    Blocks& blocks = sample.system().blocks();
    const Expression zero(0);
    sample.system().load(initial_state(
        blocks.mesh, blocks.problem, {{Expression(kDensity), zero, zero, zero, Expression(1)}}, 0));
    const std::vector<double> rates = sample.rate(kTime);

    const ElementMap map(blocks.mesh.parts[0], problem.solution_points(Shape::hex()));
    double found = 0;
    double expected = 0;
    for (int element = 0; element < blocks.mesh.size(); ++element) {
        const std::vector<Vec> points = map.positions(blocks.mesh.nodes_of(element));
        const auto own = blocks.state_offsets.of(rates, element);
        for (size_t i = 0; i < own.size(); ++i) {
            const double source =
                eddy_source(plane, points[i % points.size()], kDensity, kTime)[i / points.size()];
            found += std::abs(source) + std::abs(own[i] - source);
            expected += std::abs(source);
        }
    }
    expect_of(device, "eddy_sources', or 'add_sources", found, expected,
              1e5 * epsilon_of(device.precision()));
}

// Two boxes that an interface joins face to face must have the du/dt of the one box that they make.
void audit_interface_kernels(Device& device, const Tuning& tuning) {
    Problem problem = sample_problem(3, 2, device.precision());
    problem.ldg_beta = 0;
    const BoundaryCondition wall = sample_boundary(boundary_type("slp-adia-wall"), problem);
    const auto box = [](double low, double high) {
        return make_box({.cells = {static_cast<int>(high - low), 2, 2},
                         .lower = {low, 0, 0},
                         .upper = {high, 2, 3},
                         .periodic = {false, true, true}});
    };
    const auto size_of_rate = [&](const NodalMesh& mesh) {
        Sample sample(device, mesh, problem, tuning);
        const std::vector<double> rates = sample.rate(0);
        return std::inner_product(rates.begin(), rates.end(), rates.begin(), 0.0);
    };
    problem.boundaries = {wall};
    const double expected = size_of_rate(box(0, 2));
    problem.interfaces = {{.sides = {1, 2}}};
    const BoundaryCondition side{.type = &problem.interfaces[0].side_type()};
    problem.boundaries = {wall, side, side, wall};
    expect_of(device, "couple_traces' or 'couple_diffusion",
              size_of_rate(joined({{"a", box(0, 1)}, {"b", box(1, 2)}})), expected);
}

// A cycle on three levels must keep the mass, and change the flow as short steps of one level do.
// With no viscosity to speak of, it does not matter which side owns a face.
void audit_level_kernels(Device& device, const Tuning& tuning) {
    constexpr double kEnd = 0.2;
    const Problem problem{
        .dims = 2,
        .order = 2,
        .precision = device.precision(),
        .viscous = true,
        .boundaries = {sample_boundary(boundary_type("slp-adia-wall"), {.dims = 2})}};
    const std::vector<double> weights = problem.solution_points(Shape::quad()).weights;
    const auto change_with = [&](const std::vector<std::int8_t>& levels, const Tuning& shape) {
        Sample sample(device,
                      make_box({.dims = 2, .cells = {6, 1, 1}, .periodic = {true, false, false}}),
                      problem, shape, {}, levels);
        TimeSettings time{.end = kEnd, .dt = kEnd / 4};
        time.use_levels(level_sizes(Communicator::self(), sample.system().blocks().mesh,
                                    problem.order, levels));
        ExplicitIntegrator integrator(sample.system(), time);
        const std::vector<double> before = sample.system().state().read();
        while (!integrator.status().finished && !integrator.advance({}).failed) continue;
        std::vector<double> change = sample.system().state().read();
        std::ranges::transform(change, before, change.begin(), std::minus{});
        return change;
    };
    const std::vector<double> expected = change_with({0, 0, 0, 0, 0, 0}, tuning);
    for (const int blocks : {1, 3}) {
        Tuning shape = tuning;
        shape.blocks = blocks;
        const std::vector<double> found = change_with({0, 1, 2, 2, 1, 0}, shape);
        double size = 0;
        double error = 0;
        double mass = 1;
        for (size_t i = 0; i < found.size(); ++i) {
            size += std::abs(expected[i]);
            error += std::abs(found[i] - expected[i]);
            if (i / weights.size() % problem.variables() == 0)
                mass += weights[i % weights.size()] * found[i];
        }
        expect_of(device, "residual' or 'update", size + error, size, 2e-3);
        expect_of(device, "residual' or 'pass_fluxes", mass, 1);
    }
}

}  // namespace hexflux
