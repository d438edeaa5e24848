#include "hexflux/config/schema.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace hexflux {

Key Key::number(std::string name, std::string help) {
    return {std::move(name), Type::number, std::move(help)};
}
Key Key::integer(std::string name, std::string help) {
    return {std::move(name), Type::integer, std::move(help)};
}
Key Key::flag(std::string name, std::string help) {
    return {std::move(name), Type::flag, std::move(help)};
}
Key Key::text(std::string name, std::string help) {
    return {std::move(name), Type::text, std::move(help)};
}
Key Key::expression(std::string name, std::string help) {
    return {std::move(name), Type::expression, std::move(help)};
}
Key Key::ignored(std::string name) {
    return {std::move(name), Type::ignored, ""};
}

Key Key::choice(std::string name, Names choices, std::string help) {
    return {.name = std::move(name),
            .type = Type::choice,
            .help = std::move(help),
            .choices = std::move(choices)};
}

Key&& Key::defaults_to(std::string value) && {
    fallback = std::move(value);
    return std::move(*this);
}

Key&& Key::needed(std::string when) && {
    needed_when = std::move(when);
    return std::move(*this);
}

Key&& Key::above(double bound) && {
    excludes_lowest = true;
    return std::move(*this).at_least(bound);
}

Key&& Key::at_least(double bound) && {
    lowest = bound;
    return std::move(*this);
}

Key&& Key::at_most(double bound) && {
    highest = bound;
    return std::move(*this);
}

Key&& Key::lacks(Names values) && {
    lacking = std::move(values);
    return std::move(*this);
}

Key&& Key::alias(std::string other) && {
    aliases.push_back(std::move(other));
    return std::move(*this);
}

bool Key::matches(std::string_view typed) const {
    const std::string wanted = lower(typed);
    if (name.ends_with('*')) return wanted.starts_with(name.substr(0, name.size() - 1));
    const auto is_wanted = [&](const std::string& spelling) { return lower(spelling) == wanted; };
    return is_wanted(name) || std::ranges::any_of(aliases, is_wanted);
}

bool Key::admits(double value) const {
    const bool whole =
        value == std::floor(value) && std::abs(value) <= std::numeric_limits<int>::max();
    return (excludes_lowest ? value > lowest : value >= lowest) && value <= highest &&
           (type != Type::integer || whole);
}

std::string Key::describe() const {
    if (type == Type::flag) return "true or false";
    if (type == Type::choice) return choices.size() == 1 ? choices[0] : "one of " + join(choices);
    if (type == Type::expression) return "an expression";
    if (type == Type::text) return "text";
    Names bounds;
    if (std::isfinite(lowest))
        bounds.push_back(fmt::format(" {} {}", excludes_lowest ? "above" : "at least", lowest));
    if (std::isfinite(highest)) bounds.push_back(fmt::format(" at most {}", highest));
    return (type == Type::integer ? "a whole number" : "a number") +
           std::string(bounds.empty() ? "" : ",") + join(bounds, " and");
}

const Key* SectionSchema::find(std::string_view typed) const {
    const auto found =
        std::find_if(keys.begin(), keys.end(), [&](const Key& key) { return key.matches(typed); });
    return found == keys.end() ? nullptr : &*found;
}

std::string markdown(const SectionSchema& schema) {
    std::string rows;
    Names ignored;
    for (const Key& key : schema.keys) {
        if (key.type == Key::Type::ignored) {
            ignored.push_back("`" + key.name + "`");
            continue;
        }
        std::string help = key.help;
        for (const std::string& alias : key.aliases) help += fmt::format(" Also `{}`.", alias);
        if (!key.lacking.empty()) help += fmt::format(" Not available: {}.", join(key.lacking));
        const std::string fallback = !key.needed_when.empty() ? "needed " + key.needed_when
                                     : !key.fallback          ? "required"
                                     : key.fallback->empty()  ? "none"
                                                              : "`" + *key.fallback + "`";
        rows += fmt::format("| `{}` | {} | {} | {} |\n", key.name, key.describe(), fallback, help);
    }
    std::string page = fmt::format("### `[{}]`\n\n{}\n", schema.name, schema.help);
    if (!rows.empty()) page += "\n| Key | Value | Default | Meaning |\n|---|---|---|---|\n" + rows;
    if (!ignored.empty())
        page += fmt::format("\nAccepted from PyFR's files, without effect: {}.\n", join(ignored));
    return page;
}

}  // namespace hexflux
