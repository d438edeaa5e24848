#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "hexflux/config/faults.hpp"

namespace hexflux {

struct IniEntry {
    std::string key;    ///< As typed.
    std::string value;  ///< Wrapped lines joined, comments dropped, nothing substituted.
    std::string place;  ///< Such as "case.ini:12".
    bool used = false;
};

struct IniSection {
    std::string name;  ///< In lower case.
    std::string place;
    std::vector<IniEntry> entries = {};
    bool used = false;

    IniEntry* find(std::string_view key);
    IniEntry* find_any_case(std::string_view key);
};

/// An INI file's text, in order, with no meaning attached.
class Ini {
public:
    Ini() = default;
    Ini(std::string_view text, std::string file, Faults& faults);

    const std::string& file() const { return file_; }
    std::deque<IniSection>& sections() { return sections_; }
    IniSection* find(std::string_view section);

    /// Adds or replaces an entry. Only constants are told apart by case.
    void set(std::string_view section, std::string_view key, std::string value,
             const std::string& place = "");

    /// Applies "section.key=value" from the command line.
    void override(std::string_view assignment, Faults& faults);

    std::string text() const;

private:
    std::string file_;
    std::deque<IniSection> sections_;
};

}  // namespace hexflux
