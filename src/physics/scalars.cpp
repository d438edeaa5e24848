#include "hexflux/physics/scalars.hpp"

#include <algorithm>
#include <cctype>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kScalarPrefix = "solver-scalar-";

bool is_reserved_name(const std::string& name) {
    try {
        parse_expression(name, {});
        return true;
    } catch (const InputError&) {
        // Keys ignore case, and so do the fields' names in the result verbs.
        return contains({"x", "y", "z"}, name) ||
               contains({"t",    "rho",       "u",     "v",           "w",       "p",         "e",
                         "rhou", "rhov",      "rhow",  "temperature", "mach",    "vorticity", "q",
                         "tau",  "heat_flux", "yplus", "cp",          "cf",      "nx",        "ny",
                         "nz",   "u_rel",     "v_rel", "w_rel",       "mach_rel"},
                        lower(name)) ||
               name.starts_with("rho_") || name.starts_with("grad_") || name.starts_with("cpT");
    }
}

void check_scalar_name(const std::string& name, const std::vector<PassiveScalar>& earlier,
                       const Scope& scope) {
    const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (name.empty() || std::isalpha(static_cast<unsigned char>(name[0])) == 0 ||
        !std::ranges::all_of(name, is_in_word))
        throw InputError(
            "'{}' cannot be a name, which is a letter and then letters, digits or underscores; "
            "commas part the names",
            excerpt(name));
    if (is_reserved_name(name) || scope.has_constant(name))
        throw InputError("the name '{}' is taken by a {}", name,
                         scope.has_constant(name) ? "constant" : "variable");
    if (std::ranges::any_of(earlier,
                            [&](const PassiveScalar& s) { return lower(s.name) == lower(name); }))
        throw InputError("'{}' is there twice", name);
    if (earlier.size() == kMostScalars) throw InputError("a case may have {}", kMostScalars);
}

}  // namespace

Key scalars_key() {
    return Key::text("scalars",
                     "Names for passive scalars, such as dye, age. Each is then a key in "
                     "[soln-ics], inflows, outlets, no-slip walls, sources and sponges.")
        .optional();
}

const SectionSchema& scalar_schema() {
    static const SectionSchema schema{
        std::string(kScalarPrefix) + "NAME",
        "How one of the scalars in [solver] diffuses.",
        {Key::number("schmidt", "The viscosity over the density times the diffusivity.")
             .above(0)
             .defaults_to("1"),
         Key::number("turbulent-schmidt", "The eddy viscosity over the diffusion that it causes.")
             .above(0)
             .defaults_to("0.7")}};
    return schema;
}

std::vector<PassiveScalar> read_scalars(Config& config, Section& solver, bool mixes,
                                        bool has_eddies) {
    std::vector<PassiveScalar> scalars;
    Names names = split(solver.text("scalars"), ',');
    if (!names.empty() && names.back().empty()) names.pop_back();
    solver.blaming("scalars", [&] {
        for (const std::string& name : names) {
            check_scalar_name(name, scalars, solver.scope());
            scalars.push_back({name});
        }
    });
    const Names sections = config.suffixes_after(kScalarPrefix);
    for (PassiveScalar& scalar : scalars) {
        const auto typed = std::ranges::find(sections, lower(scalar.name), lower);
        Section section = config.open(
            std::string(kScalarPrefix) + (typed != sections.end() ? *typed : scalar.name),
            scalar_schema());
        if (mixes) scalar.schmidt = section.number("schmidt");
        if (has_eddies) scalar.turbulent_schmidt = section.number("turbulent-schmidt");
    }
    for (const std::string& typed : sections) {
        if (std::ranges::find(names, lower(typed), lower) == names.end()) {
            config.refuse(std::string(kScalarPrefix) + typed,
                          "names none of the scalars in [solver]" + suggestion(typed, names));
        }
        config.skip(std::string(kScalarPrefix) + typed);
    }
    return scalars;
}

std::vector<Key> scalar_keys(std::span<const PassiveScalar> scalars, const std::string& fallback) {
    std::vector<Key> keys;
    for (const PassiveScalar& scalar : scalars)
        keys.push_back(Key::expression(scalar.name, "A passive scalar.").defaults_to(fallback));
    return keys;
}

std::vector<double> mixing_table(std::span<const PassiveScalar> scalars) {
    std::vector<double> table;
    for (const PassiveScalar& scalar : scalars)
        table.insert(table.end(), {1 / scalar.schmidt, 1 / scalar.turbulent_schmidt});
    table.resize(size_t{2} * kMostScalars, 1);
    return table;
}

}  // namespace hexflux
