#include <algorithm>
#include <cmath>

#include "hexflux/config/config.hpp"
#include "hexflux/config/substitution.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) result.append(c == '%' ? 2 : 1, c);
    return result;
}

// Returns the text as it is if a constant would hide a variable in one of the formulas.
std::string written_out(const std::string& text, const Scope& scope) {
    std::string result;
    for (const std::string& word : words_and_symbols(text)) {
        const bool is_defined =
            scope.offers(word) && !scope.has_constant(word) && !contains(scope.variables, word);
        if (is_defined && !scope.hidden_in(scope.definitions->at(word).formula).empty())
            return text;
        result += is_defined ? "(" + scope.definitions->at(word).formula + ")" : word;
    }
    return result;
}

}  // namespace

Section::Section(Config& config, std::string name, const SectionSchema& schema)
    : config_(config),
      name_(std::move(name)),
      schema_(schema),
      entries_(config.ini_.find(name_)),
      defaults_(config.ini_.find("default")) {}

const Key& Section::declared(std::string_view key) const {
    const Key* found = schema_.find(key);
    if (found == nullptr) throw InternalError("[{}] does not declare '{}'", name_, key);
    return *found;
}

IniEntry* Section::entry_for(std::string_view key) {
    const Key& declaration = declared(key);
    const bool users_name = declaration.name.ends_with('*');
    Names spellings;
    if (!users_name) {
        spellings = declaration.aliases;
        spellings.push_back(declaration.name);
    }
    for (IniSection* source : {entries_, defaults_}) {
        if (source == nullptr) continue;
        IniEntry* found = users_name ? source->find(key) : source->find(declaration.name);
        for (IniEntry* entry : source->find_all(spellings)) {
            if (entry == found) continue;
            // If an expression's key p is set, P is the user's own variable and not a duplicate.
            if (found != nullptr && declaration.type == Key::Type::expression) continue;
            if (found == nullptr) {
                found = entry;
                continue;
            }
            entry->used = true;
            config_.faults_.error(entry->place,
                                  fmt::format("'{}' is set twice in [{}], as '{}' at {} too",
                                              entry->key, name_, found->key, found->place));
        }
        if (found != nullptr) return found;
    }
    return nullptr;
}

bool Section::has(std::string_view key) {
    return entry_for(key) != nullptr;
}

void Section::supply(std::string_view key, std::string value) {
    if (has(key)) return;
    const std::string where = place();
    config_.ini_.set(name_, key, std::move(value), where);
    entries_ = config_.ini_.find(name_);
    IniEntry& entry = *entries_->find(key);
    entries_->used = entry.used = entry.is_supplied = true;
}

std::string Section::place(std::string_view key) {
    if (const IniEntry* entry = key.empty() ? nullptr : entry_for(key)) return entry->place;
    return present() ? entries_->place : config_.file();
}

void Section::refuse(std::string_view key, std::string_view reason) {
    const IniEntry* entry = entry_for(key);
    config_.faults_.error(
        place(key), entry != nullptr
                        ? fmt::format("{} = {}: {}", entry->key, excerpt(entry->value), reason)
                        : fmt::format("[{}] {}: {}", name_, key, reason));
}

void Section::blaming(std::string_view key, const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        refuse(key, error.what());
    }
}

void Section::warn(std::string_view key, std::string_view reason) {
    config_.faults_.warning(place(key), reason);
}

void Section::report_missing(const Key& key) {
    if (!present()) {
        config_.faults_.error(config_.file(), fmt::format("the section [{}] is missing", name_));
        return;
    }
    for (IniEntry& entry : entries_->entries) {
        if (entry.used || schema_.find(entry.key) != nullptr || !nearest(entry.key, {key.name}))
            continue;
        entry.used = true;
        config_.faults_.error(entry.place, fmt::format("[{}] has no key '{}'; did you mean '{}'?",
                                                       name_, entry.key, key.name));
        return;
    }
    config_.faults_.error(
        place(), fmt::format("[{}] needs '{}', {}. {}", name_, key.name, key.describe(), key.help));
}

bool Section::read(std::string_view key, Key::Type type,
                   const std::function<std::string(const std::string&)>& convert) {
    const Key& declaration = declared(key);
    if (declaration.type != type)
        throw InternalError("[{}] declares '{}' with another type", name_, key);
    IniEntry* entry = entry_for(key);
    if (entry == nullptr && !declaration.fallback) {
        report_missing(declaration);
        return false;
    }
    if (entry == nullptr && declaration.fallback->empty()) return false;
    try {
        const std::string text =
            entry != nullptr ? substituted_value(*entry, entries_, defaults_,
                                                 type != Key::Type::text, wants_suggestions())
                             : *declaration.fallback;
        if (text.empty())
            throw InputError("the value is missing; it must be {}", declaration.describe());
        config_.resolved_.set(name_, declaration.name.ends_with('*') ? key : declaration.name,
                              escaped(convert(text)));
        return true;
    } catch (const InputError& error) {
        refuse(key, error.what());
        return false;
    }
}

double Section::read_number(std::string_view key, Key::Type type) {
    const Key& declaration = declared(key);
    double value = std::clamp(1.0, declaration.lowest, declaration.highest);
    read(key, type, [&](const std::string& text) {
        const double given = parse_expression(text, config_.scope_with({})).evaluate();
        if (!declaration.admits(given)) throw InputError("it must be {}", declaration.describe());
        value = given;
        return fmt::format("{}", value);
    });
    return value;
}

double Section::number(std::string_view key) {
    return read_number(key, Key::Type::number);
}
int Section::integer(std::string_view key) {
    return static_cast<int>(read_number(key, Key::Type::integer));
}

bool Section::flag(std::string_view key) {
    bool value = false;
    read(key, Key::Type::flag, [&](const std::string& text) {
        const std::string word = lower(text);
        value = contains({"true", "yes", "on", "1"}, word);
        if (!value && !contains({"false", "no", "off", "0"}, word))
            throw InputError("it must be true or false");
        return value ? "true" : "false";
    });
    return value;
}

std::string Section::choice(std::string_view key) {
    const Key& declaration = declared(key);
    std::string value;
    read(key, Key::Type::choice, [&](const std::string& text) {
        const std::string word = lower(text);
        if (contains(declaration.lacking, word)) {
            throw InputError("hexflux does not have this feature of PyFR; it must be {}",
                             declaration.describe());
        }
        if (!contains(declaration.choices, word)) {
            throw InputError("it must be {}{}", declaration.describe(),
                             suggestion(word, declaration.choices));
        }
        return value = word;
    });
    return value;
}

std::string Section::text(std::string_view key) {
    std::string value;
    read(key, Key::Type::text, [&](const std::string& text) { return value = text; });
    return value;
}

Path Section::path(std::string_view key) {
    const std::string value = text(key);
    const auto home = environment("HOME");
    return home && (value == "~" || value.starts_with("~/")) ? *home + value.substr(1) : value;
}

std::optional<Expression> Section::of_position(std::string_view key) {
    if (!has(key)) return std::nullopt;
    std::optional<Expression> value;
    read(key, declared(key).type, [&](const std::string& text) {
        Scope scope = config_.scope_with({"x", "y", "z"});
        scope.noise = true;
        value = parse_expression(text, scope);
        const auto is_number = [](const Expression::Term& term) {
            return term.kind == Expression::Term::Kind::number;
        };
        if (std::ranges::all_of(value->terms(), is_number)) value.reset();
        return text;
    });
    return value;
}

void Section::warn_of_hidden(std::string_view key, std::string_view text, const Scope& scope) {
    for (const std::string& name : scope.hidden_in(text))
        warn(key, fmt::format("in [{}], '{}' means the constant of that name, not the field", name_,
                              name));
}

Expression Section::expression_with(const Definitions& definitions, std::string_view key,
                                    const Names& variables, bool allow_noise) {
    Scope scope = config_.scope_with(variables);
    scope.definitions = &definitions;
    scope.noise = allow_noise;
    for (const std::string& name : variables) {
        if (scope.has_constant(name) && !definitions.contains(name)) {
            warn("", fmt::format("in [{}], '{}' means the constant of that name, not the variable",
                                 name_, name));
        }
    }
    Expression value(1);
    read(key, Key::Type::expression, [&](const std::string& text) {
        value = parse_expression(text, scope);
        if (definitions.empty()) return text;
        warn_of_hidden(key, text, {scope.constants, {}, &definitions});
        // The name of a table's file or column could be taken for a definition.
        const auto is_table = [](const Expression::Term& term) { return term.table != nullptr; };
        return std::ranges::any_of(value.terms(), is_table) ? text : written_out(text, scope);
    });
    return value;
}

std::string Section::resolved(std::string_view key) {
    IniSection* section = config_.resolved_.find(name_);
    const IniEntry* entry = section != nullptr ? section->find(key) : nullptr;
    return entry != nullptr ? entry->value : "";
}

void Section::resolve(std::string_view key, std::string text) {
    config_.resolved_.set(name_, key, std::move(text));
}

Names Section::keys_matching(std::string_view pattern) {
    Names keys;
    if (!present()) return keys;
    for (const IniEntry& entry : entries_->entries) {
        if (schema_.find(entry.key) == &declared(pattern)) keys.push_back(entry.key);
    }
    return keys;
}

}  // namespace hexflux
