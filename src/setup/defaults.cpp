#include "hexflux/setup/defaults.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/adapt/settings.hpp"
#include "hexflux/config/point_values.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

// Air in SI units, with Sutherland's law, and the standard atmosphere at sea level.
constexpr double kAirGamma = 1.4;
constexpr double kAirPrandtl = 0.72;
constexpr double kAirGasConstant = 287.05;
constexpr double kAirViscosity = 1.716e-5;
constexpr double kAirViscosityTemperature = 273.15;
constexpr double kAirSutherland = 110.4;
constexpr double kSeaLevelTemperature = 288.15;
constexpr double kSeaLevelPressure = 101325;
// That of NASA's turbulent test cases.
constexpr double kTestTemperature = 300;
// Air condenses below this, so a lower temperature is probably in Celsius.
constexpr double kColdestAir = 45;

// From these on, a steady flow is turbulent, may have shocks, and has shocks that upset Roe's flux.
constexpr double kTurbulentReynolds = 1e6;
constexpr double kShockedMach = 0.5;
constexpr double kHypersonicMach = 3;

/// The kind of flow, by which the scheme is chosen.
struct FlowKind {
    bool viscous = false;
    bool steady = false;
    double mach = 0;
    Passage passage = Passage::closed;
};

const SectionSchema& problem_schema(const std::string& name) {
    const std::vector<const SectionSchema*> schemas = problem_schemas();
    return **std::ranges::find(schemas, name, &SectionSchema::name);
}

std::optional<double> written_constant(Config& config, const std::string& name) {
    if (!config.scope_with({}).has_constant(name)) return std::nullopt;
    return config.constant(*problem_schema("constants").find(name));
}

double constant_or(Config& config, const std::string& name, double value) {
    config.supply_constant(name, value);
    return written_constant(config, name).value();
}

// Without a speed or a pressure, the gas constant is the one that makes the density and speed 1.
Gas supply_gas(Config& config, Section& stream, Section& solver) {
    Gas gas{.gamma = constant_or(config, "gamma", kAirGamma)};
    const bool has_units = stream.has("speed") || stream.has("p") || solver.has("gas-constant");
    stream.supply("T", supplied_text(has_units ? kSeaLevelTemperature : kTestTemperature));
    const double temperature = stream.number("T");
    if (temperature < kColdestAir && !solver.has("gas-constant"))
        stream.warn("T", fmt::format("T is in kelvin, and air is no gas at {:g} K", temperature));
    const double scaled =
        has_units ? 0 : 1 / (gas.gamma * std::pow(stream.number("mach"), 2) * temperature);
    solver.supply("gas-constant", fmt::format("{}", has_units ? kAirGasConstant : scaled));
    gas.gas_constant = solver.number("gas-constant");
    stream.supply("p", fmt::format("{}", has_units ? kSeaLevelPressure : scaled * temperature));
    return gas;
}

// A temperature of Sutherland's law, times cp, which the file may give in either form.
double sutherland_constant(Config& config, const Gas& gas, const std::string& name, double value) {
    const std::optional<double> written = written_constant(config, name);
    return constant_or(config, "cp" + name, gas.cp() * written.value_or(value));
}

// Returns the Reynolds number.
double supply_viscosity(Config& config, Section& section, Section& solver, Gas gas,
                        const Stream& stream, bool is_air) {
    config.supply_constant("Pr", kAirPrandtl);
    solver.supply("viscosity-correction", "sutherland");
    gas.sutherland = solver.choice("viscosity-correction") == "sutherland";
    if (gas.sutherland) {
        gas.cp_t_ref = sutherland_constant(config, gas, "Tref", stream.temperature);
        gas.cp_t_s = sutherland_constant(config, gas, "Ts", kAirSutherland);
    }
    gas.mu = 1;
    const double at_stream = gas.viscosity(stream.density, stream.pressure);
    const double inertia = stream.density * stream.speed * stream.length;
    if (const std::optional<double> mu = written_constant(config, "mu"))
        return inertia / (*mu * at_stream);

    Gas air = gas;
    air.mu = kAirViscosity;
    air.sutherland = true;
    air.cp_t_ref = gas.cp() * kAirViscosityTemperature;
    air.cp_t_s = gas.cp() * kAirSutherland;
    if (!section.has("reynolds") && !is_air)
        section.refuse("reynolds", "a viscous flow needs it, or else mu in [constants]");
    const double reynolds = section.has("reynolds")
                                ? section.number("reynolds")
                                : inertia / air.viscosity(stream.density, stream.pressure);
    config.supply_constant("mu", inertia / (reynolds * at_stream));
    return reynolds;
}

bool names_viscous_terms(Config& config, Section& solver) {
    const Scope scope = config.scope_with({});
    const auto is_on = [&](const char* key) {
        return solver.has(key) && solver.choice(key) != "none";
    };
    return scope.has_constant("mu") || is_on("turbulence-model") || is_on("subgrid-model");
}

void supply_scheme(Config& config, Section& solver, const FlowKind& flow, int dims) {
    // At order 3, Newton's method needs over twice the memory of order 2 in 3D.
    const int order = flow.steady && dims == 3 ? 2 : 3;
    solver.supply("order", std::to_string(order + (config.open(adapt_schema()).present() ? 1 : 0)));
    Section interfaces = open_problem_section(config, "solver-interfaces");
    interfaces.supply("riemann-solver", flow.mach >= kHypersonicMach ? "rusanov" : "roe");
    // Supplied, so that a misspelling of it is refused.
    interfaces.supply("ldg-beta", "0.5");
}

// Newton's method starts a higher order smoothly by itself, which a turbulent flow needs.
void supply_shock_capturing(Config& config, Section& solver, const FlowKind& flow, bool turbulent) {
    if (!flow.steady || flow.passage == Passage::closed ||
        config.open(time_schema()).choice("method") == "explicit" ||
        open_problem_section(config, "solver-interfaces").choice("riemann-solver") == "central")
        return;
    const bool starts_roughly = turbulent && solver.choice("turbulence-model") == "sa" &&
                                !solver.of_position("order") && solver.integer("order") <= 2;
    if (flow.mach >= kShockedMach || flow.passage == Passage::driven_by_pressure || starts_roughly)
        solver.supply("shock-capturing", "auto");
}

// In time, a turbulence model's flow separates on meshes that do not resolve it, and aliases.
void supply_anti_aliasing(Config& config, Section& solver) {
    const auto is = [&](const char* key, std::string_view value) {
        return solver.has(key) && solver.choice(key) == value;
    };
    if (solver.has("turbulence-model") && !is("turbulence-model", "none") &&
        config.open(time_schema()).choice("formulation") != "steady" &&
        (!solver.has("split-form") || is("split-form", "none")) &&
        !is("shock-capturing", "entropy-filter"))
        solver.supply("anti-alias", "flux");
}

void supply_from_stream(Config& config, Section& section, Section& solver,
                        const Surroundings& surroundings, const Names& restart_fields) {
    Section time = config.open(time_schema());
    if (!time.has("tend") && !time.has("dt") && !time.has("scheme") && !time.has("controller"))
        time.supply("formulation", "steady");
    const bool is_air = section.has("speed") || section.has("p");
    solver.supply("system", is_air || section.has("reynolds") || names_viscous_terms(config, solver)
                                ? "navier-stokes"
                                : "euler");
    FlowKind flow{.viscous = solver.choice("system") != "euler",
                  .steady = time.choice("formulation") == "steady"};

    const Gas gas = supply_gas(config, section, solver);
    if (const auto& chord = surroundings.mesh.chord) {
        section.supply("length", supplied_text(chord->length));
        section.supply("centre", supplied_text(chord->centre, surroundings.mesh.dims()));
    }
    supply_up(config, surroundings);
    const int dims = surroundings.mesh.dims();
    const Stream stream = read_stream(config, gas, dims).value();
    flow.mach = stream.mach;
    if (flow.viscous) {
        const double reynolds = supply_viscosity(config, section, solver, gas, stream, is_air);
        // The default length may be far greater than a small mesh.
        const bool is_fast =
            std::isfinite(reynolds) && reynolds * std::min(1.0, surroundings.size / stream.length) >
                                           0.999999 * kTurbulentReynolds;
        // A steady run's restart in time keeps its model.
        if (is_fast && (flow.steady || contains(restart_fields, "rho_nu_tilde")) &&
            !solver.has("subgrid-model"))
            solver.supply("turbulence-model", "sa");
    }
    const bool turbulent =
        solver.has("turbulence-model") && solver.choice("turbulence-model") != "none";
    supply_scheme(config, solver, flow, dims);
    flow.passage = supply_state(config, surroundings, gas, stream, {flow.viscous, turbulent});
    supply_shock_capturing(config, solver, flow, turbulent);
    supply_anti_aliasing(config, solver);
}

}  // namespace

std::string supplied_text(double value) {
    return fmt::format("{:.14g}", value + 0.0);
}

std::string supplied_text(const Vec& point, int dims) {
    Names parts;
    for (int axis = 0; axis < dims; ++axis) parts.push_back(supplied_text(point[axis]));
    return "(" + join(parts) + ")";
}

Section open_problem_section(Config& config, const std::string& name) {
    return config.open(problem_schema(name));
}

Vec moment_centre(Section& stream, int dims) {
    stream.supply("centre", supplied_text({stream.number("length") / 4, 0, 0}, dims));
    return read_point(stream, "centre", dims).value_or(Vec());
}

std::optional<double> reference_area(Section& stream, const Surroundings& surroundings) {
    if (stream.has("area")) return stream.number("area");
    if (surroundings.mesh.dims() == 2) return stream.number("length");
    const std::string up = stream.choice("up");
    const std::optional<double> span =
        up.empty() ? std::nullopt : surroundings.period_along(up.ends_with('y') ? 2 : 1);
    return span ? std::optional(stream.number("length") * *span) : std::nullopt;
}

void supply_references(Config& config, const Problem& problem, const Surroundings& surroundings) {
    if (!problem.stream) return;
    const Stream& stream = *problem.stream;
    const int dims = problem.dims;
    Section given = config.open(stream_schema());
    const double length = stream.length;
    const SectionSchema& schema = fluidforce_plugin().schema;
    for (const std::string& name : config.instances_of(schema.name)) {
        Section section = config.open(name, schema);
        const double area = reference_area(given, surroundings).value_or(length * length) /
                            surroundings.recorded_parts();
        section.supply("ref-density", supplied_text(stream.density));
        section.supply("ref-speed", supplied_text(stream.speed));
        section.supply("ref-pressure", supplied_text(stream.pressure));
        section.supply("ref-area", supplied_text(area));
        section.supply("ref-length", supplied_text(length));
        section.supply("morigin", supplied_text(moment_centre(given, dims), dims));
        if (!stream.lift) continue;
        section.supply("wind", supplied_text(stream.direction, dims));
        if (dims == 3)
            section.supply("span", supplied_text(cross(stream.direction, *stream.lift), 3));
    }
}

void supply_writer(Config& config, const Problem& problem, const TimeSettings& time,
                   const Path& ini) {
    const SectionSchema& schema = writer_plugin().schema;
    if (!problem.stream || time.steady || !(time.end > time.start) ||
        !config.instances_of(schema.name).empty())
        return;
    std::string stem = ini.stem().string();
    // These would be read as substitutions or comments.
    std::ranges::replace_if(
        stem, [](char c) { return std::string_view("{}%$;#").find(c) != std::string_view::npos; },
        '_');
    Section section = config.open(schema);
    section.supply("dt-out", fmt::format("{}", time.end - time.start));
    section.supply("basename", stem + "-{n}");
}

void supply_defaults(Config& config, const Surroundings& surroundings,
                     const Names& restart_fields) {
    Section solver = open_problem_section(config, "solver");
    if (Section section = config.open(stream_schema()); section.present())
        return supply_from_stream(config, section, solver, surroundings, restart_fields);

    // Nothing is read here that the case has set, so that the resolved text keeps its order.
    if (!solver.has("system")) {
        const bool viscous =
            names_viscous_terms(config, solver) || config.scope_with({}).has_constant("Pr");
        solver.supply("system", viscous ? "navier-stokes" : "euler");
    }
    Section time = config.open(time_schema());
    supply_scheme(config, solver,
                  {.steady = !solver.has("order") && time.choice("formulation") == "steady"},
                  surroundings.mesh.dims());
    supply_anti_aliasing(config, solver);
}

}  // namespace hexflux
