#include "hexflux/physics/sources.hpp"

#include "hexflux/core/error.hpp"
#include "hexflux/physics/problem.hpp"
#include "hexflux/physics/scalars.hpp"
#include "hexflux/physics/temperature.hpp"

namespace hexflux {

namespace {

std::vector<Key> sponge_keys() {
    std::vector<Key> keys = expression_keys(Equations{3}.primitive_names(), "The target's {}");
    keys.insert(
        keys.begin(),
        Key::expression("strength", "The rate of relaxation, which is 0 outside the zone."));
    return with_temperature_keys(keys);
}

struct SourceSchemas {
    SectionSchema source{
        "solver-plugin-source",
        "Source terms, over x, y, z, t, the conservative variables and, with gas-constant, T.",
        expression_keys(Equations{3}.conservative_names(), "Added to the rate of change of {}",
                        "0")};
    SectionSchema sponge{"solver-plugin-sponge",
                         "Relaxes the conservative variables toward a target, to absorb waves. "
                         "Expressions are over x, y, z and t. A suffix makes another zone.",
                         sponge_keys()};
    SectionSchema forcing{
        "solver-plugin-forcing",
        "Drives a periodic channel with a uniform force, which holds its mass flow.",
        {Key::number("mass-flux", "The mean over the volume of density times velocity."),
         Key::choice("direction", {"x", "y", "z"}, "Of that velocity and the force.")
             .defaults_to("x"),
         Key::integer("nsteps", "Accepted steps between changes of the force.")
             .at_least(1)
             .defaults_to("10"),
         Key::text("file", "A CSV file for the mass flux and the force on unit volume.")
             .optional()}};
};

const SourceSchemas& all_source_schemas() {
    static const SourceSchemas all;
    return all;
}

Expression conservative_variable(int v) {
    return Expression::variable(kFirstFieldVariable + v);
}

void add_term(Sources& sources, const Problem& problem, int v, const Expression& term) {
    sources.terms.resize(problem.variables());
    sources.terms[v] = compose("a + b", {{"a", sources.terms[v]}, {"b", term}});
}

std::vector<Expression> read_user_terms(Config& config, const Problem& problem) {
    // Older versions of PyFR used the second section name.
    const SectionSchema& schema = all_source_schemas().source;
    const bool older = !config.sections_starting("solver-source-terms").empty() &&
                       config.sections_starting(schema.name).empty();
    Section section = config.open(older ? "solver-source-terms" : schema.name, schema,
                                  scalar_keys(problem.passive_scalars(), "0"));
    std::vector<Expression> terms;
    if (!section.present()) return terms;
    Definitions fields = temperature_of_conservatives(problem.gas, problem.dims);
    Names keys = Equations{problem.dims}.conservative_names();
    for (const PassiveScalar& scalar : problem.passive_scalars())
        fields[keys.emplace_back(scalar.name)] = {fmt::format("rho_{}/rho", scalar.name)};
    const Names variables =
        position_and_time(problem.dims, problem.equations().conservative_names());
    for (const std::string& key : keys)
        terms.push_back(section.expression_with(fields, key, variables));
    terms.resize(problem.variables());
    return terms;
}

void add_sponge(Section& section, const Problem& problem, Sources& sources) {
    const Equations equations = problem.equations();
    const Names names = equations.primitive_names();
    const auto given = [&](const std::string& key) {
        return read_or_convert(section, key, problem.gas, problem.dims);
    };
    std::map<std::string, Expression> parts{{"strength", given("strength")},
                                            {"gamma", Expression(problem.gas.gamma)},
                                            {"w", Expression(0)},
                                            {"density", conservative_variable(0)}};
    for (int v = 0; v < equations.flow_variables(); ++v) parts[names[v]] = given(names[v]);
    for (int v = 0; v < equations.variables(); ++v) {
        std::string target = v == 0              ? "rho"
                             : v <= problem.dims ? "rho*" + names[v]
                                                 : "p/(gamma - 1) + 0.5*rho*(u*u + v*v + w*w)";
        if (v >= equations.flow_variables()) {
            // A scalar without a target is left as it is, while the density changes.
            const bool is_passive = v < equations.variables() - problem.model_variables();
            target = is_passive && section.has(names[v]) ? "rho*scalar" : "rho*state/density";
            if (is_passive) parts["scalar"] = given(names[v]);
        }
        parts["state"] = conservative_variable(v);
        add_term(sources, problem, v, compose("strength*(" + target + " - state)", parts));
    }
    parts["others"] = sources.damping.value_or(Expression());
    sources.damping = compose("others + strength", parts);
}

void add_forcing(Section& section, const Problem& problem, Sources& sources) {
    const std::string direction = section.choice("direction");
    Forcing forcing{direction.empty() ? 0 : direction[0] - 'x', section.number("mass-flux"),
                    section.integer("nsteps"), section.path("file")};
    if (forcing.axis == problem.dims) return section.refuse("direction", "the mesh is 2D");
    const Expression force = conservative_variable(problem.variables());
    add_term(sources, problem, 1 + forcing.axis, force);
    add_term(sources, problem, problem.equations().energy(),
             compose("force*momentum/rho", {{"force", force},
                                            {"momentum", conservative_variable(1 + forcing.axis)},
                                            {"rho", conservative_variable(0)}}));
    sources.forcing = forcing;
}

// The absolute momentum has components along rotating axes, which adds the source -omega x rho v.
void add_turning(const Frame& frame, const Problem& problem, Sources& sources) {
    for (int component = 0; component < problem.dims; ++component) {
        Vec momentum;
        momentum[component] = 1;
        const Vec rate = cross(momentum, frame.rotation);
        for (int axis = 0; axis < problem.dims; ++axis) {
            if (rate[axis] == 0) continue;
            add_term(
                sources, problem, 1 + axis,
                compose("rate*momentum", {{"rate", Expression(rate[axis])},
                                          {"momentum", conservative_variable(1 + component)}}));
        }
    }
}

}  // namespace

std::vector<Key> expression_keys(const Names& variables, const std::string& help,
                                 const std::optional<std::string>& fallback) {
    std::vector<Key> keys;
    for (const std::string& name : variables) {
        keys.push_back(Key::expression(name, fmt::format(fmt::runtime(help), name) +
                                                 (name.ends_with('w') ? ", in 3D." : ".")));
        keys.back().fallback = fallback;
    }
    return keys;
}

void use_own_frame(const Problem& problem, Sources& sources) {
    sources.terms = sources.terms_at_rest;
    if (problem.frame) add_turning(*problem.frame, problem, sources);
}

Sources read_sources(Config& config, const Problem& problem) {
    const SourceSchemas& schemas = all_source_schemas();
    Sources sources{read_user_terms(config, problem)};
    if (any_uses(sources.terms, kFirstFieldVariable, problem.variables()))
        sources.reactions = sources.terms;
    for (const std::string& name : config.instances_of(schemas.sponge.name)) {
        Section section =
            config.open(name, schemas.sponge, scalar_keys(problem.passive_scalars(), ""));
        add_sponge(section, problem, sources);
    }
    if (Section section = config.open(schemas.forcing); section.present())
        add_forcing(section, problem, sources);
    sources.turbulence = read_turbulence(config, problem.dims, problem.gas.gamma);
    if (!problem.frame) return sources;
    sources.terms_at_rest = sources.terms;
    use_own_frame(problem, sources);
    if (sources.forcing && problem.frames.count() > 1 &&
        (!problem.frames.are_coaxial() ||
         std::abs(problem.frame->axis()[sources.forcing->axis]) < 1 - 1e-12))
        config.refuse(schemas.forcing.name, "must be along the axis where zones turn differently");
    for (const std::string& name : config.instances_of(turbulence_schema().name))
        config.refuse(name,
                      "cannot be used with [solver-frame]: its eddies would turn with the mesh");
    return sources;
}

std::vector<const SectionSchema*> source_schemas() {
    const SourceSchemas& s = all_source_schemas();
    return {&s.source, &s.sponge, &s.forcing, &turbulence_schema()};
}

}  // namespace hexflux
