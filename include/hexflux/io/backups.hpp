#pragma once

#include <map>
#include <set>

#include "hexflux/core/files.hpp"

namespace hexflux {

/// Moves earlier results that a run would overwrite into a new folder previous-N beside them.
class Backups {
public:
    /// With --overwrite, files that are `replaced` are deleted. Files `in_the_way` are always kept.
    enum class Reason { replaced, in_the_way };

    explicit Backups(bool overwrite) : overwrite_(overwrite) {}

    bool deletes(Reason reason) const { return overwrite_ && reason == Reason::replaced; }

    /// Does nothing if there is no such file.
    void move_aside(const Path& file, Reason reason);

    /// Saves the rows that a restart cuts from a history, under that file's name.
    void keep_rows(const Path& file, std::string_view text);

    /// Saves a copy of a file that is about to change, unless one has been saved already.
    void keep_copy(const Path& file, Reason reason);

    /// Logs what has been moved since the last report, and where to.
    void report();

private:
    Path place_for(const Path& file);

    bool overwrite_;
    std::map<Path, Path> folders_;
    std::map<Path, int> moved_;
    std::set<Path> copied_;
};

}  // namespace hexflux
