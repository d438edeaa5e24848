#include "hexflux/physics/stabilisation.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/error.hpp"
#include "rule_keys.hpp"

namespace hexflux {

namespace {

struct StabilisationSchemas {
    SectionSchema entropy_filter{
        "solver-entropy-filter",
        "For shock-capturing = entropy-filter.",
        {Key::number("d-min", "The least density.").at_least(0).defaults_to("1e-6"),
         Key::number("p-min", "The least pressure.").at_least(0).defaults_to("1e-6"),
         Key::number("e-tol", "How far p/rho^gamma may fall below the least nearby in a stage.")
             .at_least(0)
             .defaults_to("1e-6"),
         Key::integer("niters", "Bisections for the filter's strength.")
             .at_least(0)
             .defaults_to("2"),
         Key::number("f-tol", "Bisection stops once the strength is known to this.")
             .above(0)
             .defaults_to("1e-4"),
         Key::choice("formulation", {"nonlinear", "linearised"},
                     "Damps higher modes more, or all modes alike.")
             .defaults_to("nonlinear")}};
    SectionSchema artificial_viscosity{
        "solver-artificial-viscosity",
        "For shock-capturing = artificial-viscosity.",
        {Key::number("max-artvisc", "The greatest diffusivity; about the wave speed times h/p.")
             .at_least(0),
         Key::number("s0", "It is half on where the top modes have s0/p^4 of the density's energy.")
             .above(0),
         Key::number("kappa", "The decades either side of that over which it rises.").above(0)}};
    SectionSchema vreman{
        "solver-vreman",
        "For subgrid-model = vreman.",
        {Key::number("constant", "2.5 times the square of Smagorinsky's.")
             .at_least(0)
             .defaults_to("0.07"),
         Key::number("prandtl", "The turbulent Prandtl number.").above(0).defaults_to("0.9")}};
    SectionSchema modal_filter{
        "soln-filter",
        "The modal filter. It scales a mode whose degrees sum to d, of at most n, by exp(-alpha "
        "((d - cutoff)/(n - cutoff))^order).",
        {Key::integer("nsteps", "Accepted steps between filterings; 0 turns it off.")
             .at_least(0)
             .defaults_to("0"),
         Key::number("alpha", "Its strength.").at_least(0),
         Key::integer("order", "Its sharpness.").at_least(0),
         Key::integer("cutoff", "Lower sums are left alone.").at_least(0)}};
};

const StabilisationSchemas& all_stabilisation_schemas() {
    static const StabilisationSchemas all;
    return all;
}

Names read_anti_alias(Section& solver) {
    static const Names known{"flux", "surf-flux", "none"};
    Names words;
    for (const std::string& word : split(lower(solver.text("anti-alias")), ',')) {
        if (contains(known, word)) {
            words.push_back(word);
        } else if (word == "div-flux") {
            solver.refuse("anti-alias",
                          "PyFR has dropped div-flux, which over-integrated the sources and the "
                          "Jacobian; leave it out, and keep flux and surf-flux");
        } else if (!word.empty()) {
            solver.refuse("anti-alias", fmt::format("'{}' is not one of flux, surf-flux and none{}",
                                                    excerpt(word), suggestion(word, known)));
        }
    }
    return words;
}

PerShape<PointSet> read_anti_alias_rules(PerShape<Section>& sections, bool on_faces, int order,
                                         bool used) {
    PerShape<PointSet> rules;
    for (const Shape* shape : sections.shapes()) {
        if (auto rule = read_anti_alias_rule(sections[*shape], *shape, on_faces, order, used))
            rules.emplace(*shape, std::move(*rule));
    }
    return rules;
}

EntropyFilter read_entropy_filter(Config& config) {
    Section section = config.open(all_stabilisation_schemas().entropy_filter);
    const bool linearised = section.choice("formulation") == "linearised";
    const double enough = std::clamp(std::ceil(-std::log2(section.number("f-tol"))), 0.0, 52.0);
    const int bisections = std::min(section.integer("niters"), static_cast<int>(enough));
    return {section.number("d-min"), section.number("p-min"), section.number("e-tol"),
            linearised ? 1 : bisections, linearised};
}

ArtificialViscosity read_artificial_viscosity(Config& config, int order) {
    Section section = config.open(all_stabilisation_schemas().artificial_viscosity);
    return {section.number("max-artvisc"), std::log10(section.number("s0") / std::pow(order, 4)),
            section.number("kappa")};
}

std::optional<ModalFilter> read_modal_filter(Config& config) {
    Section section = config.open(all_stabilisation_schemas().modal_filter);
    if (!section.present()) return std::nullopt;
    const int interval = section.integer("nsteps");
    if (interval == 0) {
        for (const char* key : {"order", "cutoff"}) {
            if (section.has(key)) section.integer(key);
        }
        if (section.has("alpha")) section.number("alpha");
        return std::nullopt;
    }
    return ModalFilter{interval, section.number("alpha"), section.integer("order"),
                       section.integer("cutoff")};
}

void check_split_form(Section& solver, const Shapes& shapes) {
    Names others;
    for (const Shape* shape : shapes) {
        if (!shape->is_tensor) others.emplace_back(shape->plural);
    }
    if (others.empty()) return;
    const std::string_view tensors = Shape::tensor(shapes[0]->dims).plural;
    if (others.size() == shapes.size()) {
        solver.refuse("split-form",
                      fmt::format("it applies to {} alone, and this mesh has only {}; use "
                                  "anti-alias = flux, or --split",
                                  tensors, join(others)));
    } else {
        solver.warn("split-form",
                    fmt::format("the split form applies to the {} alone, and not to the {}",
                                tensors, join(others)));
    }
}

void refuse_clashes(Section& solver, const Stabilisation& chosen) {
    if (chosen.volume_rules.empty() && chosen.face_rules.empty()) return;
    if (chosen.entropy_filter) {
        solver.refuse("anti-alias",
                      "the entropy filter does not keep the state positive at quadrature points; "
                      "use split-form with it, in place of anti-alias");
    }
    if (chosen.split_form != SplitForm::none)
        solver.refuse("anti-alias", "a split form takes its place; choose one of the two");
}

}  // namespace

std::vector<double> ModalFilter::damping(const Shape& shape, int order) const {
    std::vector<int> sums;
    for (const auto& [i, j, k] : shape.modes(order)) sums.push_back(i + j + k);
    const int highest = std::ranges::max(sums);
    std::vector<double> factors(sums.size(), 1);
    for (size_t mode = 0; mode < sums.size() && cutoff < highest; ++mode) {
        if (sums[mode] < cutoff) continue;
        const double fraction = static_cast<double>(sums[mode] - cutoff) / (highest - cutoff);
        factors[mode] = std::exp(-alpha * std::pow(fraction, sharpness));
    }
    return factors;
}

Names Stabilisation::names() const {
    Names all;
    if (!volume_rules.empty()) all.emplace_back("anti-alias flux");
    if (!face_rules.empty()) all.emplace_back("anti-alias surf-flux");
    if (split_form == SplitForm::kennedy_gruber) all.emplace_back("split-form kennedy-gruber");
    if (split_form == SplitForm::ranocha) all.emplace_back("split-form ranocha");
    if (entropy_filter) all.emplace_back("entropy-filter");
    if (artificial_viscosity) all.emplace_back("artificial-viscosity");
    if (shock_viscosity) all.emplace_back("shock-capturing auto");
    if (modal_filter) all.emplace_back("soln-filter");
    if (vreman) all.emplace_back("vreman");
    return all;
}

SplitForm read_split_form(Section& solver) {
    const std::string form = solver.choice("split-form");
    return form == "ranocha"          ? SplitForm::ranocha
           : form == "kennedy-gruber" ? SplitForm::kennedy_gruber
                                      : SplitForm::none;
}

Stabilisation read_stabilisation(Config& config, SchemeSections& sections, int order,
                                 bool viscous) {
    Section& solver = sections.solver;
    const Names anti_alias = read_anti_alias(solver);
    Stabilisation chosen{.volume_rules = read_anti_alias_rules(sections.elements, false, order,
                                                               contains(anti_alias, "flux")),
                         .face_rules = read_anti_alias_rules(sections.faces, true, order,
                                                             contains(anti_alias, "surf-flux")),
                         .split_form = read_split_form(solver),
                         .modal_filter = read_modal_filter(config)};
    if (chosen.split_form != SplitForm::none) check_split_form(solver, sections.elements.shapes());

    const std::string shocks = solver.choice("shock-capturing");
    chosen.shock_viscosity = shocks == "auto";
    if (shocks == "entropy-filter") chosen.entropy_filter = read_entropy_filter(config);
    if (shocks == "artificial-viscosity" && viscous) {
        chosen.artificial_viscosity = read_artificial_viscosity(config, order);
    } else if (shocks == "artificial-viscosity") {
        solver.warn("shock-capturing",
                    "artificial viscosity does nothing with system = euler, as in PyFR; use "
                    "navier-stokes with mu = 0, or the entropy filter");
    }
    if (solver.choice("subgrid-model") == "vreman") {
        Section section = config.open(all_stabilisation_schemas().vreman);
        chosen.vreman = {section.number("constant"), section.number("prandtl")};
        if (!viscous) solver.refuse("subgrid-model", "it needs system = navier-stokes");
    }
    for (const SectionSchema* schema : stabilisation_schemas()) config.skip(schema->name);
    refuse_clashes(solver, chosen);
    return chosen;
}

std::vector<Key> with_stabilisation_keys(std::vector<Key> keys) {
    keys.insert(
        keys.end(),
        {Key::text(
             "anti-alias",
             "What to over-integrate: flux, surf-flux, both with a comma, or none. With a "
             "turbulence model in time, and no split form or entropy filter, the default is flux.")
             .defaults_to("none"),
         Key::choice(
             "split-form", {"none", "kennedy-gruber", "ranocha"},
             "A volume term that preserves kinetic energy and, if Ranocha's, entropy. It "
             "applies to quads and hexes, and needs Lobatto points, which are then the default.")
             .defaults_to("none"),
         Key::choice(
             "shock-capturing", {"none", "auto", "entropy-filter", "artificial-viscosity"},
             "The treatment of shocks. For a steady run choose auto, which has no parameters.")
             .defaults_to("none"),
         Key::choice("subgrid-model", {"none", "vreman"}, "An eddy viscosity, for navier-stokes.")
             .defaults_to("none")});
    return keys;
}

std::vector<const SectionSchema*> stabilisation_schemas() {
    const StabilisationSchemas& s = all_stabilisation_schemas();
    return {&s.entropy_filter, &s.artificial_viscosity, &s.vreman, &s.modal_filter};
}

}  // namespace hexflux
