#include "hexflux/config/config.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/config/substitution.hpp"
#include "hexflux/core/error.hpp"
#include "other_releases.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kConstants = "constants";
constexpr std::string_view kDefaults = "default";

}  // namespace

Config::Config(Ini ini, Path folder, Faults& faults)
    : ini_(std::move(ini)), folder_(std::move(folder)), faults_(faults) {
    read_constants();
    translate_other_releases(ini_, scope_with({}), faults_);
    source_text_ = ini_.text();
}

Path Config::find_input(const Path& file) const {
    const Path beside = folder_ / file;
    return *inputs_.insert(exists(beside) || !exists(file) ? beside.lexically_normal() : file)
                .first;
}

Scope Config::scope_with(Names variables) const {
    const auto load = [this](const std::string& file, const std::optional<std::string>& column) {
        std::shared_ptr<const Table>& table = tables_[{file, column}];
        if (!table) table = std::make_shared<const Table>(read_table(find_input(file), column));
        return table;
    };
    return {.constants = &constants_,
            .variables = std::move(variables),
            .load_table = load,
            .suggests = faults_.wants_suggestions()};
}

void Config::read_constants() {
    IniSection* defaults = ini_.find(kDefaults);
    IniSection* own = ini_.find(kConstants);
    for (IniSection* section : {defaults, own}) {
        if (section == nullptr) continue;
        section->used = true;
        for (IniEntry& entry : section->entries) {
            try {
                if (contains({"x", "y", "z", "t"}, entry.key))
                    throw InputError("that name is kept for position or time");
                Scope scope = scope_with({});
                scope.suggests = scope.suggests && section == own;
                const std::string text =
                    substituted_value(entry, own, defaults, true, scope.suggests);
                constants_[entry.key] = parse_expression(text, scope).evaluate();
                resolve_constant(entry.key, constants_[entry.key]);
            } catch (const InputError& error) {
                if (section == defaults) continue;  // Its values need not be numbers.
                faults_.error(entry.place, fmt::format("{} = {}: {}", entry.key,
                                                       excerpt(entry.value), error.what()));
                // Give it a dummy value, so that the expressions that use it are not reported too.
                constants_[entry.key] = std::sqrt(2);
                faulty_constants_.push_back(entry.key);
            }
        }
    }
}

double Config::constant(const Key& key) {
    IniSection* section = ini_.find(kConstants);
    const auto found = constants_.find(key.name);
    if (found == constants_.end()) {
        Names typed;
        for (const auto& constant : constants_) typed.push_back(constant.first);
        const auto near = nearest(key.name, typed);
        const IniEntry* entry = near && section != nullptr ? section->find(*near) : nullptr;
        const std::string place = entry != nullptr     ? entry->place
                                  : section != nullptr ? section->place
                                                       : file();
        const std::string hint =
            near ? fmt::format(" ('{}' is another name; constants keep their case)", *near) : "";
        faults_.error(place, fmt::format("[constants] needs '{}'{}. {}", key.name, hint, key.help));
        return std::sqrt(2);
    }
    physical_constants_.push_back(key.name);
    if (!key.admits(found->second) && !contains(faulty_constants_, key.name)) {
        const IniEntry* entry = section != nullptr ? section->find(key.name) : nullptr;
        faults_.error(
            entry != nullptr ? entry->place : file(),
            fmt::format("{} = {}: it must be {}", key.name, found->second, key.describe()));
    }
    return found->second;
}

void Config::resolve_constant(std::string_view name, double value) {
    resolved_.set(kConstants, name, fmt::format("{}", value));
}

void Config::supply_constant(const std::string& name, double value) {
    if (constants_.emplace(name, value).second) resolve_constant(name, value);
}

Section Config::open(const SectionSchema& schema) {
    return open(schema.name, schema);
}

Section Config::open(const std::string& name, const SectionSchema& schema) {
    opened_[name] = &schema;
    if (IniSection* section = ini_.find(name)) section->used = true;
    return {*this, name, schema};
}

Section Config::open(const std::string& name, const SectionSchema& schema,
                     const std::vector<Key>& named) {
    if (named.empty()) return open(name, schema);
    SectionSchema& extended = extended_schemas_.emplace_back(schema);
    extended.keys.insert(extended.keys.begin(), named.begin(), named.end());
    Section section = open(name, extended);
    for (const Key& key : named) {
        const Key* taken = schema.find(key.name);
        if (taken != nullptr && taken->type != Key::Type::ignored && section.present())
            faults_.error(section.place(),
                          fmt::format("[{}] has a key '{}' of its own, so nothing else can have "
                                      "that name",
                                      name, taken->name));
    }
    return section;
}

Names Config::sections_starting(std::string_view prefix) {
    Names names;
    for (const IniSection& section : ini_.sections()) {
        if (section.name.starts_with(prefix)) names.push_back(section.name);
    }
    return names;
}

Names Config::suffixes_after(std::string_view prefix) {
    Names names = sections_starting(prefix);
    for (std::string& name : names) name.erase(0, prefix.size());
    return names;
}

Names Config::instances_of(const std::string& name) {
    Names sections = sections_starting(name);
    std::erase_if(sections, [&](const std::string& section) {
        return section != name && section[name.size()] != '-';
    });
    return sections;
}

void Config::skip(const std::string& name, std::string_view reason) {
    IniSection* section = ini_.find(name);
    if (section == nullptr || std::exchange(section->used, true)) return;
    if (!reason.empty()) faults_.warning(section->place, fmt::format("[{}] {}", name, reason));
}

void Config::refuse(const std::string& name, std::string_view reason) {
    IniSection* section = ini_.find(name);
    if (section != nullptr) section->used = true;
    opened_.erase(name);
    faults_.error(section != nullptr ? section->place : file(),
                  fmt::format("[{}] {}", name, reason));
}

void Config::report_unused(IniSection& section, const SectionSchema& schema) {
    Names valid;
    for (const Key& key : schema.keys) {
        if (key.type != Key::Type::ignored) valid.push_back(key.name);
    }
    for (const IniEntry& entry : section.entries) {
        const Key* key = schema.find(entry.key);
        const bool ignored = key != nullptr && key->type == Key::Type::ignored;
        // Keep an ignored key, since PyFR may need it to restart from our snapshot.
        if (ignored) resolved_.set(section.name, entry.key, entry.value);
        if (entry.used || ignored) continue;
        // A default must not take the place of a key that is only misspelt.
        const auto near = key == nullptr ? nearest(entry.key, valid) : std::nullopt;
        const IniEntry* meant = near ? section.find(*near) : nullptr;
        if ((meant != nullptr && meant->is_supplied) ||
            (key == nullptr && schema.refuses_unknown_keys)) {
            faults_.error(entry.place,
                          fmt::format("[{}] has no key '{}'{}", section.name, excerpt(entry.key),
                                      suggestion(entry.key, valid)));
            continue;
        }
        faults_.warning(entry.place,
                        key != nullptr
                            ? fmt::format("'{}' has no effect in this case", entry.key)
                            : fmt::format("nothing reads '{}' in [{}]{}", excerpt(entry.key),
                                          section.name, suggestion(entry.key, valid)));
    }
}

bool Config::has_effect(std::string_view name) {
    const size_t dot = name.rfind('.');
    const std::string_view key = trim(name.substr(dot + 1));
    IniSection* section = ini_.find(lower(trim(name.substr(0, dot))));
    const IniEntry* entry = section != nullptr ? section->find(key) : nullptr;
    // A key of another release has been replaced by its translation.
    if (entry == nullptr) return true;
    const bool is_constant = section->name == kConstants;
    if (is_constant ? contains(physical_constants_, key) : entry->used) return true;
    const auto is_in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    const auto names_key = [&](const IniEntry& other) {
        const std::string text = " " + other.value + " ";
        for (size_t at = text.find(key); at != std::string::npos; at = text.find(key, at + 1)) {
            if (!is_in_name(text[at - 1]) && !is_in_name(text[at + key.size()])) return true;
        }
        return false;
    };
    return is_constant && std::ranges::any_of(ini_.sections(), [&](const IniSection& each) {
               return std::ranges::any_of(each.entries, names_key);
           });
}

void Config::finish(const Names& known) {
    // To bound the time, later unread sections are compared only with the valid ones that the file
    // lacks.
    constexpr size_t kMostFullSearches = 50;
    Names absent = known;
    std::erase_if(absent, [&](const std::string& name) { return ini_.find(name) != nullptr; });
    size_t searches = 0;
    for (IniSection& section : ini_.sections()) {
        if (const auto opened = opened_.find(section.name); opened != opened_.end()) {
            report_unused(section, *opened->second);
        } else if (!section.used) {
            const std::string hint =
                faults_.wants_suggestions()
                    ? suggestion(section.name, ++searches <= kMostFullSearches ? known : absent)
                    : "";
            // A section whose name resembles no valid one is assumed to hold the user's own notes.
            if (hint.empty() && !section.name.starts_with("sol")) {
                faults_.warning(section.place,
                                fmt::format("nothing reads [{}]", excerpt(section.name)));
            } else {
                faults_.error(section.place, fmt::format("there is no section [{}]{}",
                                                         excerpt(section.name), hint));
            }
        }
    }
}

}  // namespace hexflux
