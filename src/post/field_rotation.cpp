#include "hexflux/post/field_rotation.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/physics/field_table.hpp"

namespace hexflux {
namespace {

// The variables and fields that have the same value in every sector.
Names invariant_names(const StoredFlow& flow) {
    Names names = flow.problem().equations().primitive_names();
    std::erase_if(names, [](const std::string& name) { return contains({"u", "v", "w"}, name); });
    names.emplace_back("t");
    const FieldTable table(flow.problem());
    const bool keeps_axis = std::ranges::all_of(flow.mesh().rotations, [&](const Rotation& turn) {
        return norm(turn(table.axis) - table.axis) < 1e-6;
    });
    for (const auto& [name, field] : table.definitions) {
        const Names words = words_and_symbols(field.formula);
        const bool is_about_axis = contains(words, "x") || contains(words, "y");
        if (!contains(table.components, name) && (keeps_axis || !is_about_axis))
            names.push_back(name);
    }
    return names;
}

bool is_in_scope(const Scope& scope, IniSection* section, const std::string& key) {
    const IniEntry* entry = section != nullptr ? section->find(key) : nullptr;
    if (entry == nullptr) return false;
    try {
        parse_expression(entry->value, scope);
        return true;
    } catch (const InputError&) {
        return false;
    }
}

std::vector<bool> scalar_fields(const StoredFlow& flow) {
    std::vector<bool> scalars(flow.fields().size());
    for (int v = 0; v < flow.problem().variables(); ++v) {
        if (flow.primitive(v) >= 0) scalars[flow.primitive(v)] = v == 0 || v > flow.mesh().dims();
    }
    Faults ignored;
    // The source text has the fields' names, and the resolved text has its substitutions made.
    std::array texts{Ini(flow.header().source_config, "", ignored),
                     Ini(flow.header().resolved_config, "", ignored)};
    const Scope invariants = flow.scope(invariant_names(flow));
    // The means come before their functions and their deviations.
    for (size_t field = 0; field < flow.averages().list().size(); ++field) {
        const AverageFields::Field& average = flow.averages().list()[field];
        if (average.formula) {
            scalars[field] = std::ranges::all_of(average.formula->terms(), [&](const auto& term) {
                return term.kind != Expression::Term::Kind::variable || scalars[term.variable];
            });
        } else if (average.mean >= 0) {
            scalars[field] = scalars[average.mean];
        } else if (average.kind == AverageFields::Kind::mean && !scalars[field]) {
            scalars[field] = std::ranges::any_of(texts, [&](Ini& ini) {
                return is_in_scope(invariants, ini.find(flow.header().average_section),
                                   flow.fields()[field]);
            });
        }
    }
    return scalars;
}

}  // namespace

FieldRotation::FieldRotation(const StoredFlow& flow)
    : dims_(flow.mesh().dims()), fields_(flow.fields().size()) {
    for (int v = 1; v <= flow.mesh().dims(); ++v) {
        if (flow.primitive(v) >= 0) velocity_.push_back(flow.primitive(v));
    }
    if (velocity_.size() < dims_) velocity_.clear();
    const std::vector<bool> scalars = scalar_fields(flow);
    Names names;
    for (size_t field = 0; field < fields_; ++field) {
        if (scalars[field] || std::ranges::count(velocity_, field) > 0) continue;
        unknown_.push_back(field);
        names.push_back(flow.fields()[field]);
    }
    if (!names.empty())
        warn(
            "only scalars and the whole velocity can be turned into another sector, so there {} "
            "will be nan",
            abridged(names));
}

FieldRotation::FieldRotation(const Equations& equations)
    : dims_(equations.dims), fields_(equations.variables()) {
    for (int v = 1; v <= equations.dims; ++v) velocity_.push_back(v);
}

void FieldRotation::apply(const Rotation& rotation, std::span<double> values, size_t count,
                          size_t place) const {
    const size_t slopes = values.size() > fields_ * count ? dims_ : 0;
    const auto value = [&](size_t field) -> double& { return values[field * count + place]; };
    const auto slope = [&](size_t field, size_t axis) -> double& {
        return value(fields_ + field * dims_ + axis);
    };
    const auto turn = [&](const auto& component) {
        Vec vector;
        for (size_t c = 0; c < dims_; ++c) vector[c] = component(c);
        vector = rotation(vector);
        for (size_t c = 0; c < dims_; ++c) component(c) = vector[c];
    };
    for (size_t field = 0; field < fields_ && slopes > 0; ++field)
        turn([&](size_t axis) -> double& { return slope(field, axis); });
    if (!velocity_.empty()) {
        turn([&](size_t c) -> double& { return value(velocity_[c]); });
        for (size_t axis = 0; axis < slopes; ++axis)
            turn([&](size_t c) -> double& { return slope(velocity_[c], axis); });
    }
    for (const size_t field : unknown_) {
        value(field) = NAN;
        for (size_t axis = 0; axis < slopes; ++axis) slope(field, axis) = NAN;
    }
}

}  // namespace hexflux
