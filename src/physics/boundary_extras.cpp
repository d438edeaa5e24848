// The keys that are common to whole classes of boundary: scalars, the frame, and the wall model.
#include "hexflux/physics/problem.hpp"
#include "hexflux/physics/rotating_frame.hpp"
#include "hexflux/physics/scalars.hpp"

namespace hexflux {

namespace {

void read_wall_model(Section& section, const Problem& problem, BoundaryCondition& condition) {
    // The default is left out of the resolved text, which PyFR reads.
    if (!section.has("wall-model") || section.choice("wall-model") != "equilibrium") return;
    if (problem.viscous && problem.gas.mu == 0)
        section.refuse("wall-model", "the law of the wall needs a viscosity, and mu is 0");
    WallModel model{problem.variables() + 1};
    if (section.has("sample-height")) model.sample_height = section.number("sample-height");
    condition.wall_model = model;
}

}  // namespace

std::vector<Key> extra_keys(const BoundaryType& type) {
    std::vector<Key> keys;
    if (type.has(BoundaryType::kNoSlip)) {
        keys = {Key::choice("wall-model", {"none", "equilibrium"},
                            "Takes the stress and the heat flux from a law of the wall.")
                    .defaults_to("none"),
                Key::number("sample-height",
                            "Where that model samples the flow. Without it, at the top of the "
                            "first element.")
                    .above(0)
                    .optional()};
    }
    if (type.has(BoundaryType::kOpen) && !type.is_outlet()) keys = inflow_turbulence_keys();
    if (type.name.ends_with("ftpttang")) {
        keys.push_back(Key::expression("swirl",
                                       "In place of theta and phi: the flow's angle from the "
                                       "meridional plane, in degrees, toward the rotation.")
                           .optional());
        keys.push_back(Key::expression("pitch",
                                       "Its angle in that plane, from the rotation's vector toward "
                                       "the outside; by default that of the inlet's normal.")
                           .optional());
    }
    if (type.is_wall()) {
        keys.push_back(Key::choice("frame", {"rotating", "fixed"},
                                   "With [solver-frame]: the frame in which the wall is at rest.")
                           .defaults_to("rotating"));
    }
    return keys;
}

std::vector<Key> scalar_keys_of(const BoundaryType& type, const Problem& problem) {
    if (!type.has(BoundaryType::kOpen | BoundaryType::kNoSlip)) return {};
    return scalar_keys(problem.passive_scalars(),
                       type.has(BoundaryType::kOpen) && !type.is_outlet() ? "0" : "");
}

void read_extras(Section& section, const Problem& problem, BoundaryCondition& condition) {
    const BoundaryType& type = *condition.type;
    if (type.has(BoundaryType::kNoSlip)) read_wall_model(section, problem, condition);
    if (!problem.frame && problem.scalars.empty()) return;

    const Names variables = position_and_time(problem.dims);
    condition.extras.resize(3 + problem.scalars.size());
    const bool is_fixed = problem.frame && type.is_wall() && section.choice("frame") == "fixed";
    condition.turns = condition.frame && !type.has(BoundaryType::kOpen) && !is_fixed;
    for (int axis = 0; axis < problem.dims && condition.frame && condition.turns; ++axis)
        condition.extras[axis] = parse_expression(
            frame_velocity_text(*condition.frame, problem.dims, axis), {.variables = variables});

    const std::vector<Key> keys = scalar_keys_of(type, problem);
    for (size_t s = 0; s < keys.size(); ++s) {
        if (!section.has(keys[s].name) && keys[s].fallback == "") continue;
        condition.extras[3 + s] = section.expression(keys[s].name, variables);
        condition.given_scalars |= 1 << s;
    }
    const bool lets_in = type.has(BoundaryType::kOpen) && !type.is_outlet();
    if (!problem.model || !(lets_in || type.has(BoundaryType::kNoSlip))) return;
    const size_t first = problem.passive_scalars().size();
    condition.given_scalars |= ((1 << problem.model_variables()) - 1) << first;
    if (lets_in)
        std::ranges::copy(read_inflow_turbulence(section, *problem.model, problem.dims),
                          &condition.extras[3 + first]);
}

}  // namespace hexflux
