#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// The declaration of an INI key, which drives reading, validation and the reference page.
struct Key {
    enum class Type { number, integer, flag, choice, text, expression, ignored };

    std::string name;  ///< A closing '*' stands for a name that the user chooses.
    Type type = Type::text;
    std::string help;
    /// The default value. A key without one is required wherever it is read.
    std::optional<std::string> fallback = {};
    double lowest = -std::numeric_limits<double>::infinity();
    double highest = std::numeric_limits<double>::infinity();
    bool excludes_lowest = false;
    Names choices = {};
    Names lacking = {};  ///< Choices that PyFR has and we do not.
    Names aliases = {};
    std::string needed_when = {};  ///< For the reference, if it is not always read.

    static Key number(std::string name, std::string help);
    static Key integer(std::string name, std::string help);
    static Key flag(std::string name, std::string help);
    static Key choice(std::string name, Names choices, std::string help);
    static Key text(std::string name, std::string help);
    static Key expression(std::string name, std::string help);
    /// A PyFR key that is accepted and ignored, because it cannot change the answer.
    static Key ignored(std::string name);

    Key&& defaults_to(std::string value) &&;
    /// Makes the key optional, with no default value.
    Key&& optional() && { return std::move(*this).defaults_to(""); }
    Key&& needed(std::string when) &&;
    Key&& above(double bound) &&;
    Key&& at_least(double bound) &&;
    Key&& at_most(double bound) &&;
    Key&& lacks(Names values) &&;
    Key&& alias(std::string other) &&;

    bool matches(std::string_view typed) const;
    bool admits(double value) const;

    /// What a value must be: "a number above 0", "one of l2, uniform".
    std::string describe() const;
};

struct SectionSchema {
    std::string name;
    std::string help;
    std::vector<Key> keys;
    /// For a section whose keys are all optional, so that a misspelt one would go unnoticed.
    bool refuses_unknown_keys = false;

    const Key* find(std::string_view typed) const;
};

/// A section's entry in the INI reference.
std::string markdown(const SectionSchema& schema);

}  // namespace hexflux
