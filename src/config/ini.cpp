#include "hexflux/config/ini.hpp"

#include <algorithm>
#include <cctype>

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

/// A section header, or a key with its whole value.
struct Statement {
    std::string text;
    size_t line = 0;
    size_t indent = 0;
};

// As in PyFR, a comment starts a line or follows a blank.
std::string_view without_comment(std::string_view line) {
    for (size_t i = 0; i < line.size(); ++i) {
        const bool after_blank = i == 0 || line[i - 1] == ' ' || line[i - 1] == '\t';
        if (after_blank && (line[i] == ';' || line[i] == '#')) return line.substr(0, i);
    }
    return line;
}

bool is_word(std::string_view text) {
    return !text.empty() && std::all_of(text.begin(), text.end(), [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '-' || c == '_' || c == '.';
    });
}

bool continues(const Statement& above, std::string_view text, size_t indent) {
    if (above.text.starts_with('[')) return false;
    const size_t delimiter = text.find_first_of("=:");
    if (delimiter != std::string_view::npos && is_word(trim(text.substr(0, delimiter))))
        return false;
    // A list of points opens with a bracket too, but never with a letter.
    if (text.size() > 1 && text[0] == '[' &&
        std::isalpha(static_cast<unsigned char>(trim(text.substr(1))[0])) != 0)
        return false;
    const auto is_any = [](char c, std::string_view set) {
        return set.find(c) != std::string_view::npos;
    };
    return indent > above.indent || is_any(text.front(), "+-*/)]") ||
           is_any(above.text.back(), "+-*/(,\\");
}

// Text that is pasted from a web page brings these.
std::string without_no_break_spaces(std::string_view text) {
    constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
    std::string result;
    for (size_t at = text.find(kNoBreakSpace); at != std::string_view::npos;
         at = text.find(kNoBreakSpace)) {
        result.append(text.substr(0, at)).append(" ");
        text.remove_prefix(at + kNoBreakSpace.size());
    }
    return result.append(text);
}

std::vector<Statement> statements_of(std::string_view text) {
    std::vector<Statement> statements;
    size_t number = 0;
    for (const std::string_view line : split_lines(text)) {
        ++number;
        const std::string_view content = trim(without_comment(line));
        if (content.empty()) continue;
        const auto indent = static_cast<size_t>(content.data() - line.data());
        if (!statements.empty() && continues(statements.back(), content, indent)) {
            std::string& above = statements.back().text;
            if (above.ends_with('\\')) above.pop_back();
            above.append(" ").append(content);
        } else {
            statements.push_back({std::string(content), number, indent});
        }
    }
    return statements;
}

// The key of a "key = value" or "key: value" statement.
std::optional<std::string> key_of(std::string_view statement) {
    const size_t delimiter = statement.find_first_of("=:");
    const std::string_view key = trim(statement.substr(0, delimiter));
    if (delimiter == std::string_view::npos || key.empty()) return std::nullopt;
    return std::string(key);
}

}  // namespace

IniEntry* IniSection::find(std::string_view key) {
    for (const size_t i : index.positions(key, entries, &IniEntry::key)) {
        if (entries[i].key == key) return &entries[i];
    }
    return nullptr;
}

IniEntry* IniSection::find_any_case(std::string_view key) {
    const std::vector<size_t>& found = index.positions(key, entries, &IniEntry::key);
    return found.empty() ? nullptr : &entries[found[0]];
}

std::vector<IniEntry*> IniSection::find_all(const Names& keys) {
    std::vector<IniEntry*> found;
    for (const std::string& key : keys) {
        for (const size_t i : index.positions(key, entries, &IniEntry::key))
            found.push_back(&entries[i]);
    }
    std::ranges::sort(found);
    return found;
}

Ini::Ini(std::string_view text, std::string file, Faults& faults) : file_(std::move(file)) {
    if (text.find('\0') != std::string_view::npos) {
        throw InputError(
            "{}: this is not UTF-8 text; if it is the INI file, save it as UTF-8, not UTF-16",
            file_);
    }
    IniSection* section = nullptr;
    for (const Statement& statement : statements_of(without_no_break_spaces(text))) {
        const std::string place = fmt::format("{}:{}", file_, statement.line);
        if (statement.text.starts_with('[')) {
            const size_t end = statement.text.find(']');
            if (end == std::string::npos)
                faults.error(place,
                             fmt::format("'{}' lacks its closing ']'", excerpt(statement.text)));
            const std::string name = lower(trim(statement.text.substr(1, end - 1)));
            section = find(name);
            if (section == nullptr) section = &sections_.emplace_back(IniSection{name, place});
            continue;
        }
        const auto key = key_of(statement.text);
        if (!key) {
            faults.error(
                place,
                fmt::format("'{}' is neither a [section] nor key = value; start a comment with ';'",
                            excerpt(statement.text)));
        } else if (section == nullptr) {
            faults.error(place,
                         fmt::format("'{}' comes before the first [section]", excerpt(*key)));
        } else if (const IniEntry* earlier = section->find(*key)) {
            faults.error(place, fmt::format("'{}' is set twice in [{}], first at {}", *key,
                                            section->name, earlier->place));
        } else {
            const std::string value = statement.text.substr(statement.text.find_first_of("=:") + 1);
            section->entries.push_back({*key, std::string(trim(value)), place});
        }
    }
}

IniSection* Ini::find(std::string_view section) {
    for (const size_t i : index_.positions(section, sections_, &IniSection::name)) {
        if (sections_[i].name == section) return &sections_[i];
    }
    return nullptr;
}

void Ini::set(std::string_view section, std::string_view key, std::string value,
              const std::string& place) {
    IniSection* target = find(section);
    if (target == nullptr)
        target = &sections_.emplace_back(IniSection{std::string(section), place});
    IniEntry* entry = target->find(key);
    if (entry == nullptr && section != "constants" && !place.empty())
        entry = target->find_any_case(key);
    if (entry == nullptr) entry = &target->entries.emplace_back();
    *entry = {std::string(key), std::move(value), place};
}

void Ini::override(std::string_view assignment, Faults& faults) {
    const std::string place = "--set " + excerpt(assignment);
    const size_t equals = assignment.find('=');
    const size_t dot = assignment.substr(0, equals).rfind('.');
    if (equals == std::string_view::npos || dot == std::string_view::npos) {
        faults.error(place, "expected section.key=value");
        return;
    }
    set(lower(trim(assignment.substr(0, dot))), trim(assignment.substr(dot + 1, equals - dot - 1)),
        std::string(trim(assignment.substr(equals + 1))), place);
}

std::string Ini::text() const {
    std::string result;
    for (const IniSection& section : sections_) {
        result += fmt::format("[{}]\n", section.name);
        for (const IniEntry& entry : section.entries)
            result += fmt::format("{} = {}\n", entry.key, entry.value);
        result += '\n';
    }
    return result;
}

}  // namespace hexflux
