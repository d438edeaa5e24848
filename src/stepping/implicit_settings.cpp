#include "hexflux/stepping/implicit_settings.hpp"

#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

std::vector<Key> with_implicit_keys(std::vector<Key> keys) {
    keys.insert(
        keys.end(),
        {Key::number("step-tolerance",
                     "For implicit, without atol and rtol: a step's r.m.s. error, as a fraction of "
                     "the stream's density, momentum and dynamic pressure.")
             .above(0)
             .at_most(0.1)
             .defaults_to("3e-4"),
         Key::number("nonlinear-rtol",
                     "For implicit: the fraction to which each stage's residual must fall. By "
                     "default a stage is solved as far as the step's own error deserves.")
             .above(0)
             .at_most(0.5)
             .optional(),
         Key::integer(
             "nonlinear-max-iter",
             "For implicit: the Newton steps in a stage, beyond which the step is shortened.")
             .at_least(1)
             .defaults_to("10"),
         Key::number("linear-rtol",
                     "For implicit: the fraction of a residual that GMRES may leave.")
             .above(0)
             .at_most(0.5)
             .defaults_to("0.03"),
         Key::integer("linear-max-iter",
                      "For implicit: the most iterations of GMRES in a Newton step, each of which "
                      "takes the memory of half a state.")
             .at_least(1)
             .at_most(500)
             .defaults_to("60")});
    for (const char* name : {"linear-solver", "nonlinear-solver", "precond", "precond-precision"})
        keys.push_back(Key::ignored(name));
    return keys;
}

ImplicitSettings read_implicit_settings(Section& section, const Problem& problem) {
    if (const std::string obstacle = obstacle_to_newton(problem); !obstacle.empty())
        section.refuse("formulation", "its stages need Newton's method, but " + obstacle);
    const std::vector<ImplicitScheme>& all = implicit_schemes();
    auto scheme = all.end() - 1;
    if (section.has("scheme")) {
        const std::string name = section.choice("scheme");
        if (const auto found = std::ranges::find(all, name, &ImplicitScheme::name);
            found != all.end()) {
            scheme = found;
        } else if (!name.empty()) {
            section.refuse("scheme", "formulation = implicit takes trbdf2, kvaerno43 or esdirk4");
        }
    }
    return {.scheme = &*scheme,
            .nonlinear_tolerance = section.has("nonlinear-rtol")
                                       ? std::optional(section.number("nonlinear-rtol"))
                                       : std::nullopt,
            .most_newton_steps = section.integer("nonlinear-max-iter"),
            .linear_tolerance = section.number("linear-rtol"),
            .most_linear_iterations = section.integer("linear-max-iter")};
}

}  // namespace hexflux
