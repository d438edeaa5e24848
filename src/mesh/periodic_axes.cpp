#include "hexflux/mesh/periodic_axes.hpp"

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kPeriodicSectionPrefix = "mesh-periodic-";

// Splits at the commas that are outside all brackets.
Names vector_components(std::string_view text) {
    Names components(1);
    int depth = 0;
    for (const char c : text) {
        depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
        if (c == ',' && depth == 0) {
            components.emplace_back();
        } else {
            components.back() += c;
        }
    }
    return components;
}

Vec parse_axis(std::string_view text, const Scope& scope) {
    text = trim(text);
    if (const size_t letter = index_in({"x", "y", "z"}, lower(text)); letter < 3)
        return Rotation().rows[letter];
    Names components = vector_components(text);
    if (components.size() == 1 && text.starts_with('(') && text.ends_with(')'))
        components = vector_components(text.substr(1, text.size() - 2));
    if (components.size() != 3)
        throw InputError("an axis is x, y, z, or three numbers such as (1, 1, 0)");
    Vec axis;
    for (int i = 0; i < 3; ++i) axis[i] = parse_expression(components[i], scope).evaluate();
    const double length = norm(axis);
    if (!std::isnormal(length)) throw InputError("an axis must have a finite length above zero");
    for (double& component : axis) component /= length;
    return axis;
}

}  // namespace

const SectionSchema& periodic_schema() {
    static const SectionSchema schema{
        std::string(kPeriodicSectionPrefix) + "NAME",
        "Optional. Joins the groups periodic_NAME_l and periodic_NAME_r by a rotation about a "
        "given axis, in place of the motion that is found from the mesh alone.",
        {Key::text("axis", "The axis's direction: x, y, z, or a vector such as (1, 1, 0).")}};
    return schema;
}

PeriodicAxes read_periodic_axes(Config& config) {
    PeriodicAxes axes;
    for (const std::string& name : config.suffixes_after(kPeriodicSectionPrefix)) {
        Section section =
            config.open(std::string(kPeriodicSectionPrefix) + name, periodic_schema());
        const std::string text = section.text("axis");
        if (text.empty()) continue;
        section.blaming("axis", [&] { axes[name] = parse_axis(text, config.scope_with({})); });
    }
    return axes;
}

PeriodicAxes parse_periodic_axes(const Names& assignments) {
    PeriodicAxes axes;
    for (const std::string& assignment : assignments) {
        try {
            const size_t equals = assignment.rfind('=');
            if (equals == std::string::npos)
                throw InputError("write NAME=AXIS, for the groups periodic_NAME_l and _r");
            axes[lower(assignment.substr(0, equals))] =
                parse_axis(assignment.substr(equals + 1), {});
        } catch (const InputError& error) {
            throw InputError("--axis {}: {}", excerpt(assignment), error.what());
        }
    }
    return axes;
}

}  // namespace hexflux
