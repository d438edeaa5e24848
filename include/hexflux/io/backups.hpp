#pragma once

#include <map>
#include <set>
#include <string_view>

#include "hexflux/core/files.hpp"

namespace hexflux {

/// Keeps the results that a run would replace, in a new folder previous-N beside them.
class Backups {
public:
    /// With `discard`, they are deleted instead.
    explicit Backups(bool discard) : discard_(discard) {}

    /// Does nothing if there is no such file.
    void move_aside(const Path& file);

    /// Keeps text that is being cut from a file, under that file's name.
    void keep(const Path& file, std::string_view text);

    /// Keeps a copy of a file that is about to change, unless it has one already.
    void keep_copy(const Path& file);
    /// Says what has been moved since the last report, and where.
    void report();

private:
    Path place_for(const Path& file);

    bool discard_;
    std::map<Path, Path> folders_;
    std::map<Path, int> moved_;
    std::set<Path> copied_;
};

}  // namespace hexflux
