#include "hexflux/report/advice.hpp"

#include <algorithm>

#include "hexflux/survey/step_survey.hpp"

namespace hexflux {

namespace {

// A flow whose pressure varies this much is transonic at least. Aliasing leaves the means alone.
constexpr double kShockRatio = 1.5;

// Lines to put in an INI file.
std::string ini_lines(std::string_view section, const Names& lines) {
    return fmt::format("\n      [{}]\n      {}", section, join(lines, "\n      "));
}

std::string step_remedy(const Case& setup, const Symptoms& symptoms, double stable) {
    const auto& [convective, viscous, sources, cfl_rate, boundary] = symptoms.stiffness;
    const std::string cause =
        boundary ? fmt::format("the state at the boundary '{}'", setup.mesh.boundaries[*boundary])
        : sources > std::max(viscous, convective) ? "a source term or a sponge"
        : viscous > convective                    ? "viscosity"
                                                  : "the speed of waves";
    std::string fault =
        fmt::format("The step is too long: {} limits it to about {:.2g} here. ", cause, stable);
    if (setup.split && setup.time.is_fixed()) fault += split_hint(setup) + ". ";
    const std::string section = time_schema().name;
    if (setup.time.cfl)
        return fault + "Shorten it:" +
               ini_lines(section,
                         {fmt::format("cfl = {:.2g}", std::min(0.5, *setup.time.cfl / 2))});
    if (setup.time.control)
        return fault + "Allow a shorter one:" +
               ini_lines(section, {fmt::format("dt-min = {:.2g}", stable / 100)});
    Names lines{"controller = cfl"};
    if (setup.time.scheme->order == 1) lines.emplace_back("scheme = rk45");
    return fault + fmt::format("Set dt = {:.2g} or less, or have it chosen:", 0.5 * stable) +
           ini_lines(section, lines);
}

std::string shock_remedy(const Problem& problem) {
    const Stabilisation& used = problem.stabilisation;
    if (used.entropy_filter)
        return "The entropy filter holds only while each element's mean stays positive, which "
               "needs a shorter step near a strong shock or a vacuum:" +
               ini_lines(time_schema().name, {"scheme = tvd-rk3", "controller = cfl", "cfl = 0.3"});
    Names lines{"shock-capturing = entropy-filter"};
    if (!used.volume_rules.empty() || !used.face_rules.empty())
        lines.emplace_back("anti-alias = none");
    return "The flow may have a shock or a steep front there. Capture it:" +
           ini_lines("solver", lines);
}

std::string aliasing_remedy(const Problem& problem, const Shape& shape) {
    const Stabilisation& used = problem.stabilisation;
    const std::string fault = "If the mesh does not resolve the flow there, refine it, or ";
    // Only quads and hexes have split forms, and those do not go with anti-aliasing.
    const bool is_treated =
        has_split_forms(shape) ? used.split_form == SplitForm::ranocha : problem.is_split();
    if (is_treated || problem.volume_rule(shape)) return shock_remedy(problem);
    if (!has_split_forms(shape))
        return fault + "over-integrate the flux:" +
               ini_lines("solver", {used.face_rules.empty() ? "anti-alias = flux"
                                                            : "anti-alias = flux, surf-flux"});
    const std::string points = "pts = gauss-legendre-lobatto";
    std::string lines = ini_lines("solver", {"split-form = ranocha"});
    if (!used.face_rules.empty()) lines += "\n      anti-alias = none";
    if (problem.points != PointFamily::gauss_lobatto) {
        lines += ini_lines(fmt::format("solver-elements-{}", shape.name), {"soln-" + points}) +
                 ini_lines(fmt::format("solver-interfaces-{}", shape.faces[0].shape->name),
                           {"flux-" + points});
    }
    return fault + "use the entropy-stable form:" + lines;
}

}  // namespace

Names advice_for(const Case& setup, const Symptoms& symptoms) {
    const double stable = setup.time.scheme->stability_limit() / symptoms.stiffness.total();
    const bool too_long = symptoms.dt > (setup.time.cfl ? 1 : 0.7) * stable;
    Names list;
    if (too_long) list.push_back(step_remedy(setup, symptoms, stable));
    if (!symptoms.unphysical)
        list.emplace_back(
            "The tolerances may be out of reach: raise atol and rtol, or lower dt-min.");
    if (symptoms.boundary) {
        const BoundaryCondition& condition = setup.problem.boundaries[*symptoms.boundary];
        list.push_back(
            fmt::format("It is beside a boundary: check that [{}{}] ({}) suits the flow there, and "
                        "agrees with the initial conditions.",
                        kBoundaryPrefix, condition.name, condition.type->name));
    }
    if (!setup.problem.sources.terms.empty())
        list.emplace_back("Check that the source terms are finite and not stiff there.");
    const bool shock =
        symptoms.pressure_ratio > kShockRatio || setup.problem.stabilisation.entropy_filter;
    list.insert(
        shock && !too_long ? list.begin() : list.end(),
        shock ? shock_remedy(setup.problem) : aliasing_remedy(setup.problem, *symptoms.shape));
    return list;
}

}  // namespace hexflux
