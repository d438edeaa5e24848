#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hexflux/config/faults.hpp"

namespace hexflux {

struct IniEntry {
    std::string key;    ///< As typed.
    std::string value;  ///< Wrapped lines joined, comments dropped, nothing substituted.
    std::string place;  ///< Such as "case.ini:12".
    bool used = false;
    bool is_supplied = false;  ///< By Section::supply(), and not by the file.
};

/// Finds a list's items by name, ignoring case.
class NameIndex {
public:
    /// Returns the positions of the matching items in increasing order. Between calls, the list may
    /// grow at its end or shrink.
    template <class List, class Item>
    const std::vector<size_t>& positions(std::string_view name, const List& list,
                                         std::string Item::* name_of) {
        if (list.size() < indexed_) *this = {};
        for (; indexed_ < list.size(); ++indexed_)
            positions_[lower(list[indexed_].*name_of)].push_back(indexed_);
        return positions_[lower(name)];
    }

private:
    std::unordered_map<std::string, std::vector<size_t>> positions_;
    size_t indexed_ = 0;
};

struct IniSection {
    std::string name;  ///< In lower case.
    std::string place;
    std::vector<IniEntry> entries = {};
    bool used = false;
    NameIndex index = {};

    IniEntry* find(std::string_view key);
    IniEntry* find_any_case(std::string_view key);
    /// The entries that have any of these keys in any case, in the file's order.
    std::vector<IniEntry*> find_all(const Names& keys);
    /// Removes the entries that have this key in any case.
    void remove(std::string_view key);
};

/// The sections and entries of an INI file, in order, as uninterpreted text.
class Ini {
public:
    Ini() = default;
    Ini(std::string_view text, std::string file, Faults& faults);

    const std::string& file() const { return file_; }
    std::deque<IniSection>& sections() { return sections_; }
    IniSection* find(std::string_view section);
    /// An entry's text, which is empty if there is no such entry.
    std::string value(std::string_view section, std::string_view key);

    /// Adds or replaces an entry. Keys are case-sensitive only in [constants].
    void set(std::string_view section, std::string_view key, std::string value,
             const std::string& place = "");

    void remove(std::string_view section);

    /// Applies "section.key=value" from the command line.
    void override(std::string_view assignment, Faults& faults);

    std::string text() const;

private:
    std::string file_;
    std::deque<IniSection> sections_;
    NameIndex index_;
};

}  // namespace hexflux
