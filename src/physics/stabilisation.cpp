#include "hexflux/physics/stabilisation.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

// With this many points along each axis, a face's fields still fit in 32 KiB of local memory.
constexpr int kLargestRule = 14;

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
        } else if (!word.empty()) {
            solver.refuse("anti-alias", fmt::format("'{}' is not one of flux, surf-flux and none{}",
                                                    excerpt(word), suggestion(word, known)));
        }
    }
    return words;
}

// The keys are read even if the quadrature rule is not used, since many INI files set them anyway.
std::optional<Quadrature> read_rule(Section& section, int dims, int order, bool used) {
    const std::string name =
        section.has("quad-pts") ? lower(section.text("quad-pts")) : "gauss-legendre";
    const int degree = section.has("quad-deg") ? section.integer("quad-deg") : -1;
    const int total = section.has("quad-npts") ? section.integer("quad-npts") : 0;
    if (!used) return std::nullopt;
    const bool lobatto = name == "gauss-legendre-lobatto";
    if (!lobatto && name != "gauss-legendre")
        section.refuse("quad-pts", "it must be gauss-legendre or gauss-legendre-lobatto");
    const int extra = lobatto ? 1 : 0;
    const int count = total > 0     ? static_cast<int>(std::lround(std::pow(total, 1.0 / dims)))
                      : degree >= 0 ? degree / 2 + 1 + extra
                                    : order + 2;
    const char* key = total > 0 ? "quad-npts" : "quad-deg";
    if (count <= order + extra || count > kLargestRule) {
        section.refuse(key, fmt::format("at order {}, anti-aliasing needs a degree from {} to {}",
                                        order, 2 * order, 2 * (kLargestRule - extra) - 1));
        return std::nullopt;
    }
    if (total > 0 && power(count, dims) != total)
        section.refuse(key, fmt::format("it must be a whole number to the power {}", dims));
    return quadrature(lobatto ? PointFamily::gauss_lobatto : PointFamily::gauss_legendre, count);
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

std::optional<ModalFilter> read_modal_filter(Config& config, int highest) {
    Section section = config.open(all_stabilisation_schemas().modal_filter);
    if (!section.present()) return std::nullopt;
    ModalFilter filter{section.integer("nsteps"), std::vector<double>(highest + 1, 1)};
    if (filter.interval == 0) {
        for (const char* key : {"order", "cutoff"}) {
            if (section.has(key)) section.integer(key);
        }
        if (section.has("alpha")) section.number("alpha");
        return std::nullopt;
    }
    const double alpha = section.number("alpha");
    const int sharpness = section.integer("order");
    const int cutoff = section.integer("cutoff");
    for (int sum = cutoff; sum <= highest && cutoff < highest; ++sum) {
        const double fraction = static_cast<double>(sum - cutoff) / (highest - cutoff);
        filter.damping[sum] = std::exp(-alpha * std::pow(fraction, sharpness));
    }
    return filter;
}

void refuse_clashes(Section& solver, const Stabilisation& chosen) {
    if (!chosen.volume_rule && !chosen.face_rule) return;
    if (chosen.entropy_filter) {
        solver.refuse("anti-alias",
                      "the entropy filter does not keep the state positive at quadrature points; "
                      "use split-form with it, in place of anti-alias");
    }
    if (chosen.split_form != SplitForm::none)
        solver.refuse("anti-alias", "a split form takes its place; choose one of the two");
}

}  // namespace

Names Stabilisation::names() const {
    Names all;
    if (volume_rule) all.emplace_back("anti-alias flux");
    if (face_rule) all.emplace_back("anti-alias surf-flux");
    if (split_form == SplitForm::kennedy_gruber) all.emplace_back("split-form kennedy-gruber");
    if (split_form == SplitForm::ranocha) all.emplace_back("split-form ranocha");
    if (entropy_filter) all.emplace_back("entropy-filter");
    if (artificial_viscosity) all.emplace_back("artificial-viscosity");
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

Stabilisation read_stabilisation(Config& config, const SchemeSections& sections, int dims,
                                 int order, bool viscous) {
    Section& solver = sections.solver;
    const Names anti_alias = read_anti_alias(solver);
    Stabilisation chosen{
        .volume_rule = read_rule(sections.elements, dims, order, contains(anti_alias, "flux")),
        .face_rule = read_rule(sections.faces, dims - 1, order, contains(anti_alias, "surf-flux")),
        .split_form = read_split_form(solver),
        .modal_filter = read_modal_filter(config, dims * order)};

    const std::string shocks = solver.choice("shock-capturing");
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
        {Key::text("anti-alias",
                   "What to over-integrate: flux, surf-flux, both with a comma, or none.")
             .defaults_to("none"),
         Key::choice("split-form", {"none", "kennedy-gruber", "ranocha"},
                     "A volume term that preserves kinetic energy and, if Ranocha's, entropy. It "
                     "needs Lobatto points, which are then the default.")
             .defaults_to("none"),
         Key::choice("shock-capturing", {"none", "entropy-filter", "artificial-viscosity"},
                     "The treatment of shocks.")
             .defaults_to("none"),
         Key::choice("subgrid-model", {"none", "vreman"}, "An eddy viscosity, for navier-stokes.")
             .defaults_to("none")});
    return keys;
}

std::vector<Key> with_anti_alias_keys(std::vector<Key> keys) {
    keys.insert(
        keys.end(),
        {Key::integer("quad-deg",
                      "The degree of the rule for anti-aliasing; by default it has order + 2 "
                      "points along each axis.")
             .at_least(0)
             .optional(),
         Key::integer("quad-npts", "Its number of points, in place of a degree.")
             .at_least(1)
             .optional(),
         Key::text("quad-pts", "Its kind: gauss-legendre or gauss-legendre-lobatto.")
             .defaults_to("gauss-legendre")});
    return keys;
}

std::vector<const SectionSchema*> stabilisation_schemas() {
    const StabilisationSchemas& s = all_stabilisation_schemas();
    return {&s.entropy_filter, &s.artificial_viscosity, &s.vreman, &s.modal_filter};
}

}  // namespace hexflux
