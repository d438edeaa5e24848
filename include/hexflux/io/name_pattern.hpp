#pragma once

#include <cstdint>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "hexflux/core/files.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// A file name with Python-style fields for the time and a count, such as "flow-{t:.2f}-{n:03d}".
class NamePattern {
public:
    /// Adds `extension` unless the name ends in it. Throws an InputError for a bad field.
    NamePattern(const Path& folder, std::string name, const std::string& extension);

    Path path(double time, std::int64_t count) const;
    const Path& folder() const { return folder_; }

    /// The pattern as given, without its folder or its extension.
    const std::string& name() const { return name_; }
    /// The tag on this series' temporary files; see PendingFile.
    std::string mark() const { return digest(name_).substr(0, 8); }
    /// The number of characters outside the fields. Of two patterns that match a name, the one with
    /// more is the more specific.
    size_t literal_length() const { return join(literals_, "").size(); }

    /// Whether the pattern has any field. Without one, each file replaces the last.
    bool varies() const { return !fields_.empty(); }

    /// An alternative for a name that is taken, made by adding the count to it.
    static Path distinguished(const Path& taken, std::int64_t count);

    /// Whether a file's name could have come from this pattern.
    bool matches(const Path& file) const {
        return std::regex_match(file.filename().string(), matcher_);
    }

    /// The files in the folder that match, in order of name.
    std::vector<Path> existing() const;

    /// The count in a matching file's name, if the pattern has one.
    std::optional<std::int64_t> count_in(const Path& file) const;

private:
    struct Field {
        bool is_time;
        std::string format;
    };

    Path folder_;
    std::string name_;
    std::vector<std::string> literals_;  // The text before, between and after the fields.
    std::vector<Field> fields_;
    std::regex matcher_;
};

}  // namespace hexflux
