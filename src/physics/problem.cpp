#include "hexflux/physics/problem.hpp"

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr int kHighestQuadratureDegree = 41;

const Names& family_names() {
    static const Names names{"gauss-legendre", "gauss-legendre-lobatto"};
    return names;
}

PointFamily family_named(const std::string& name) {
    return name == family_names()[1] ? PointFamily::gauss_lobatto : PointFamily::gauss_legendre;
}

std::string shape_name(int dims) {
    return dims == 1 ? "line" : element_name(dims);
}

/// The schemas for 2D and 3D meshes, in that order.
struct PointSchemas {
    std::array<SectionSchema, 2> elements;
    std::array<SectionSchema, 2> faces;

    explicit PointSchemas(const std::string& fallback) {
        const auto keys = [&](const std::string& name) {
            return with_anti_alias_keys(
                {Key::choice(name, family_names(), "Where the points lie along each axis.")
                     .defaults_to(fallback)});
        };
        for (const int dims : {2, 3}) {
            elements[dims - 2] = {"solver-elements-" + shape_name(dims),
                                  fmt::format("The solution points in {}D.", dims),
                                  keys("soln-pts")};
            faces[dims - 2] = {
                "solver-interfaces-" + shape_name(dims - 1),
                fmt::format("The flux points in {}D, which must be of the solution points' kind.",
                            dims),
                keys("flux-pts")};
        }
    }
};

struct Schemas {
    SectionSchema backend{"backend",
                          "How numbers are held.",
                          {Key::choice("precision", {"single", "double"},
                                       "Of the solution and all arithmetic on the device.")
                               .defaults_to("double"),
                           Key::ignored("memory-model"), Key::ignored("autotune-ifac"),
                           Key::ignored("collect-wait-times"), Key::ignored("rank-allocator")}};
    SectionSchema constants{
        "constants",
        "Names for numbers, each of which may use those above it. Add your own freely. Case "
        "matters here.",
        {Key::number("gamma", "The ratio of specific heats.").above(1),
         Key::number("mu", "The dynamic viscosity, for navier-stokes.").at_least(0),
         Key::number("Pr", "The Prandtl number, for navier-stokes.").above(0),
         Key::number(
             "cpTref",
             "The temperature at which the viscosity is mu, times cp, for Sutherland's law.")
             .above(0),
         Key::number("cpTs", "Sutherland's temperature, times cp, for his law.").at_least(0)}};
    SectionSchema solver{
        "solver", "The equations and the order.",
        with_stabilisation_keys({Key::choice("system", {"euler", "navier-stokes"}, "The equations.")
                                     .lacks({"ac-euler", "ac-navier-stokes"}),
                                 Key::integer("order", "The degree of the polynomials.")
                                     .at_least(1)
                                     .at_most(kHighestOrder),
                                 Key::choice("viscosity-correction", {"none", "sutherland"},
                                             "How viscosity depends on temperature.")
                                     .defaults_to("none")})};
    SectionSchema interfaces{
        "solver-interfaces",
        "The flux between elements.",
        {Key::choice("riemann-solver", riemann_solvers(),
                     "The inviscid flux. Only central, the split form's own, has no dissipation."),
         Key::number(
             "ldg-beta",
             "The bias of the viscous flux, for navier-stokes. 0.5 and -0.5 are the fastest."),
         Key::number("ldg-tau", "The penalty on jumps, for navier-stokes.").at_least(0),
         Key::ignored("p-min")}};
    PointSchemas points{family_names()[0]};
    PointSchemas split_points{family_names()[1]};
    SectionSchema initial{
        "soln-ics", "The state at the start, over x, y and z. A restart does not need it.",
        with_quadrature_keys(expression_keys(Equations{3}.primitive_names(), "The initial {}"),
                             "Projects the state with a rule of this degree; 0 interpolates it.")};
};

const Schemas& schemas() {
    static const Schemas all;
    return all;
}

Gas read_gas(Config& config, Section& solver, bool viscous) {
    const auto constant = [&](std::string_view name) {
        return config.constant(*schemas().constants.find(name));
    };
    Gas gas{.gamma = constant("gamma"),
            .sutherland = solver.choice("viscosity-correction") == "sutherland" && viscous};
    if (viscous) {
        gas.mu = constant("mu");
        gas.prandtl = constant("Pr");
    }
    if (gas.sutherland) {
        gas.cp_t_ref = constant("cpTref");
        gas.cp_t_s = constant("cpTs");
    }
    return gas;
}

PointFamily read_points(Config& config, const SchemeSections& sections, bool split) {
    const std::string inside = sections.elements.choice("soln-pts");
    const std::string on_faces = sections.faces.choice("flux-pts");
    if (split && inside == family_names()[0]) {
        sections.elements.refuse("soln-pts", "a split form needs gauss-legendre-lobatto");
    } else if (!inside.empty() && !on_faces.empty() && inside != on_faces) {
        sections.faces.refuse(
            "flux-pts",
            fmt::format("hexflux needs flux points of the solution points' kind, {}", inside));
    }
    // An INI file often has sections for other element shapes too.
    for (const char* shape : {"line", "tri", "quad", "tet", "pri", "pyr", "hex"}) {
        config.skip(fmt::format("solver-elements-{}", shape));
        config.skip(fmt::format("solver-interfaces-{}", shape));
    }
    return family_named(inside);
}

}  // namespace

Names Problem::boundary_names() const {
    Names names;
    for (const BoundaryCondition& condition : boundaries) names.push_back(condition.name);
    return names;
}

bool Problem::depends_on_time() const {
    return any_uses(sources.terms, kTimeVariable) ||
           std::ranges::any_of(boundaries, [](const BoundaryCondition& condition) {
               return any_uses(condition.given, kTimeVariable);
           });
}

const Names& riemann_solvers() {
    static const Names names{"rusanov", "hll", "hllc", "roe", "roem", "exact", "central"};
    return names;
}

std::vector<Key> with_quadrature_keys(std::vector<Key> keys, const std::string& degree_help) {
    keys.push_back(Key::integer("quad-deg", degree_help)
                       .at_least(0)
                       .at_most(kHighestQuadratureDegree)
                       .defaults_to("0"));
    keys.push_back(Key::integer("quad-deg-*", "The same, for one shape: line, quad or hex.")
                       .at_least(0)
                       .at_most(kHighestQuadratureDegree)
                       .optional());
    keys.push_back(Key::choice("quad-pts", family_names(),
                               "The kind of rule; by default that of the solution points.")
                       .optional());
    keys.push_back(
        Key::choice("quad-pts-*", family_names(), "The same, for one shape.").optional());
    return keys;
}

std::optional<Quadrature> read_quadrature(Section& section, int dims, PointFamily fallback) {
    const std::string shape = shape_name(dims);
    const int general = section.integer("quad-deg");
    const int specific =
        section.has("quad-deg-" + shape) ? section.integer("quad-deg-" + shape) : 0;
    std::string family = section.choice("quad-pts");
    if (section.has("quad-pts-" + shape)) family = section.choice("quad-pts-" + shape);
    if (general == 0 && specific == 0) return std::nullopt;
    return quadrature_of_degree(family.empty() ? fallback : family_named(family),
                                specific > 0 ? specific : general);
}

Problem read_problem(Config& config, int dims, const Names& boundaries) {
    Problem problem{.dims = dims};
    problem.precision = precision_named(config.open(schemas().backend).choice("precision"));
    Section solver = config.open(schemas().solver);
    const std::string system = solver.choice("system");
    problem.viscous = system == "navier-stokes";
    problem.order = solver.integer("order");
    problem.gas = read_gas(config, solver, problem.viscous);
    const bool split = read_split_form(solver) != SplitForm::none;
    const PointSchemas& points = split ? schemas().split_points : schemas().points;
    Section elements = config.open(points.elements[dims - 2]);
    Section faces = config.open(points.faces[dims - 2]);
    const SchemeSections sections{solver, elements, faces};
    problem.stabilisation =
        read_stabilisation(config, sections, dims, problem.order, system != "euler");
    problem.points = read_points(config, sections, split);

    Section interfaces = config.open(schemas().interfaces);
    problem.riemann = interfaces.choice("riemann-solver");
    // After a misspelt system, read these keys anyway, to avoid warnings that they are unused.
    if (problem.viscous || (system.empty() && interfaces.has("ldg-beta"))) {
        problem.ldg_beta = interfaces.number("ldg-beta");
        problem.ldg_tau = interfaces.number("ldg-tau");
    }
    problem.sources = read_sources(config, dims, problem.gas.gamma);
    problem.boundaries = read_boundaries(config, boundaries, dims, system != "euler");
    return problem;
}

InitialConditions read_initial_conditions(Config& config, const Problem& problem) {
    Section section = config.open(schemas().initial);
    InitialConditions initial;
    for (const std::string& name : problem.equations().primitive_names()) {
        initial.primitives.push_back(
            section.expression(name, position_and_time(problem.dims), true));
        initial.places.push_back(section.place(name));
    }
    initial.projection = read_quadrature(section, problem.dims, problem.points);
    return initial;
}

std::vector<const SectionSchema*> problem_schemas() {
    const Schemas& s = schemas();
    std::vector<const SectionSchema*> all{&s.backend,
                                          &s.constants,
                                          &s.solver,
                                          &s.interfaces,
                                          s.points.elements.data(),
                                          &s.points.elements[1],
                                          s.points.faces.data(),
                                          &s.points.faces[1],
                                          &s.initial};
    for (const auto& more : {stabilisation_schemas(), source_schemas()})
        all.insert(all.end(), more.begin(), more.end());
    return all;
}

}  // namespace hexflux
