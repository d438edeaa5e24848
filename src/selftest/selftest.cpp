#include "hexflux/selftest/selftest.hpp"

#include "hexflux/core/cache.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/selftest/audit.hpp"
#include "hexflux/selftest/known_answers.hpp"
#include "hexflux/selftest/sample_flow.hpp"

namespace hexflux {

namespace {

constexpr int kEveryElement = 1000;
constexpr int kFewElements = 16;

// A box with walls and one displaced corner, so that it has both affine and curved elements.
NodalMesh walled_box(int dims, const std::array<int, 3>& cells) {
    NodalMesh box = make_box(
        {.dims = dims, .cells = cells, .periodic = {false, false, false}, .shuffle = true});
    box.points[0] += Vec(0.3, -0.2, dims == 3 ? 0.1 : 0);
    return box;
}

std::vector<BoundaryCondition> sample_boundaries(int dims, size_t first, size_t count) {
    std::vector<BoundaryCondition> conditions;
    for (size_t i = first; i < std::min(first + count, boundary_types().size()); ++i)
        conditions.push_back(sample_boundary(boundary_types()[i], {.dims = dims}));
    return conditions;
}

Problem over_integrated(const Shape& shape, Precision precision) {
    Problem problem = sample_problem(shape.dims, 2, precision);
    problem.boundaries = sample_boundaries(shape.dims, 2, 3);
    problem.stabilisation = sample_smoothing({&shape}, problem.order);
    return problem;
}

}  // namespace

void full_selftest(const DeviceInfo& device, Precision precision, const Tuning& tuning) {
    Device guarded(device, precision, {.guard = true});
    Tuning shape = tuning;
    const auto test = [&](const std::string& label, const NodalMesh& box, const Problem& problem,
                          const RegisterNeeds& needs = {}) {
        Sample sample(guarded, box, problem, shape, needs);
        note("  ok  {}, {}: differs by {:.1e}", name_of(precision), label,
             audit_kernels(sample.system(), sample.typical(), 0.3, kEveryElement));
    };

    Problem walled = sample_problem(3, 2, precision);
    walled.ldg_beta = 0.25;
    walled.gas = {.mu = 0.05, .prandtl = 0.71, .sutherland = true, .cp_t_ref = 3.5, .cp_t_s = 1.4};
    walled.boundaries = sample_boundaries(3, 0, 6);
    test("p2, 3 x 1 x 3 hexes, six boundaries, adaptive", walled_box(3, {3, 1, 3}), walled,
         {.error = ErrorNorm{1e-5, 1e-5}});
    // On a GPU, small meshes would otherwise leave the launches of large ones untried.
    shape.launches = "apart";
    test("p2, hexes, prisms, pyramids and tetrahedra, six boundaries, adaptive",
         half_curved_box(Shape::with_dims(3)), walled, {.error = ErrorNorm{1e-5, 1e-5}});
    shape = tuning;
    // PoCL would take many minutes to join so many kinds.
    if (device.type != DeviceType::cpu)
        test("the same, in joined launches", half_curved_box(Shape::with_dims(3)), walled);
    test("p3, 5 x 1 x 1 periodic hexes", make_box({.cells = {5, 1, 1}, .shuffle = true}),
         sample_problem(3, 3, precision));

    Problem plane = sample_problem(2, 4, precision);
    plane.sources.terms.assign(
        4, parse_expression("0.1*sin(x + t)*rho", {.variables = position_and_time(
                                                       2, Equations{2}.conservative_names())}));
    for (size_t first = 6; first < boundary_types().size(); first += 4) {
        plane.boundaries = sample_boundaries(2, first, 4);
        test(fmt::format("p4, 7 x 5 quads, sources, boundaries from {}",
                         boundary_types()[first].name),
             walled_box(2, {7, 5, 1}), plane, {.blends = true});
    }

    test("p2, 3 x 1 x 3 hexes, anti-aliasing, artificial and eddy viscosity, modal filter",
         walled_box(3, {3, 1, 3}), over_integrated(Shape::hex(), precision));
    Problem triangles = over_integrated(Shape::tri(), precision);
    triangles.sources = plane.sources;
    test("p2, triangles, sources, anti-aliasing, artificial and eddy viscosity, modal filter",
         half_curved_box({&Shape::tri()}), triangles, {.blends = true});
    Problem split = sample_problem(2, 3, precision);
    split.points = PointFamily::gauss_lobatto;
    split.boundaries = sample_boundaries(2, 3, 2);
    split.stabilisation = {.split_form = SplitForm::ranocha, .entropy_filter = EntropyFilter{}};
    test("p3, 7 x 5 quads, split form, entropy filter", walled_box(2, {7, 5, 1}), split,
         {.filtered_rates = true});
    test("p3, quads and triangles, entropy filter", half_curved_box(Shape::with_dims(2)), split,
         {.filtered_rates = true});
    test("p2, 3 x 1 x 3 hexes, a rotating frame, scalars, modelled walls", walled_box(3, {3, 1, 3}),
         sample_rotor(3, 2, precision));
    Problem rotor = sample_rotor(2, 2, precision);
    rotor.stabilisation = sample_smoothing(Shape::with_dims(2), rotor.order);
    test("p2, quads and triangles, the same with anti-aliasing and eddy viscosity",
         half_curved_box(Shape::with_dims(2)), rotor);
    for (const Model& model : turbulence_models()) {
        const int dims = model.resolves_eddies ? 3 : 2;
        Problem turbulent = sample_rotor(dims, 2, precision, &model);
        turbulent.ldg_mach = 0.02;
        if (!model.resolves_eddies) {
            turbulent.riemann = "roe";
            turbulent.sound_fraction = 0.25;
        }
        turbulent.stabilisation.shock_viscosity = true;
        test(fmt::format("p2, {}, the same with {} and shock-capturing auto",
                         dims == 3 ? "hexes" : "quads and triangles", model.name),
             dims == 3 ? walled_box(3, {3, 1, 3}) : half_curved_box(Shape::with_dims(2)),
             turbulent);
    }

    for (const std::string& riemann : riemann_solvers()) {
        const int cells = riemann == riemann_solvers()[0] ? 1 : 3;
        test(fmt::format("p1, {0} x {0} quads, Euler with {1}", cells, riemann),
             make_box({.dims = 2, .cells = {cells, cells, 1}}),
             {.dims = 2, .precision = precision, .riemann = riemann});
    }
    audit_plugin_kernels(guarded, tuning);
    note("  ok  {}, the plugins' integrals, probes and averages", name_of(precision));
    audit_source_kernels(guarded, tuning);
    note("  ok  {}, synthetic turbulence", name_of(precision));
    audit_level_kernels(guarded, tuning);
    note("  ok  {}, a multirate cycle", name_of(precision));
    audit_mortar_kernels(guarded, tuning);
    note("  ok  {}, mortars between orders and sizes", name_of(precision));
    audit_interface_kernels(guarded, tuning);
    note("  ok  {}, the mortars of an interface", name_of(precision));
    audit_step_kernels(guarded, tuning);
    audit_watch_kernels(guarded, tuning);
    note("  ok  {}, the stable step, the noise and the budget", name_of(precision));
}

bool selftest_once(System& system, const ElementValues& state, double time) {
    Blocks& blocks = system.blocks();
    if (blocks.mesh.size() == 0) return false;
    CacheEntry passed("self-test\n" + blocks.device.fingerprint());
    if (passed.load_or_claim()) return false;
    std::vector<double> first(blocks.state_offsets.width(0));
    state(0, first);
    audit_kernels(system, blocks.problem.equations().state_at(first, 0), time, kFewElements);
    passed.store("passed");
    return true;
}

}  // namespace hexflux
