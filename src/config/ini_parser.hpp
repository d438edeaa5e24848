#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hexflux {

/// A section header, or a key with its whole value.
struct IniStatement {
    std::string text;  ///< With continued lines joined and comments removed.
    size_t line = 0;   ///< The number of its first line.
    size_t indent = 0;
    bool unclosed = false;  ///< Whether it is a header that lacks its ']'.

    std::string section = {};  ///< Set for a header only.
    std::string key = {};      ///< Empty for a header, and for a statement that inih rejects.
    std::string value = {};

    bool is_header() const { return text.starts_with('['); }
};

/// Parses an INI file's text with inih. Names, values and lines may have any length.
std::vector<IniStatement> parse_ini(std::string_view text);

}  // namespace hexflux
