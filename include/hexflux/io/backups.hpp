#pragma once

#include <map>
#include <set>

#include "hexflux/core/files.hpp"

namespace hexflux {

/// Gets earlier results out of a run's way, into a new folder previous-N beside them.
class Backups {
public:
    /// With --overwrite, the results that a run replaces are deleted. Others never are.
    enum class Reason { replaced, in_the_way };

    explicit Backups(bool overwrite) : overwrite_(overwrite) {}

    bool deletes(Reason reason) const { return overwrite_ && reason == Reason::replaced; }

    /// Does nothing if there is no such file.
    void move_aside(const Path& file, Reason reason);

    /// Keeps the replaced rows that are being cut from a file, under that file's name.
    void keep_rows(const Path& file, std::string_view text);

    /// Keeps a copy of a file that is about to change, unless it has one already.
    void keep_copy(const Path& file, Reason reason);

    /// Says what has been moved since the last report, and where.
    void report();

private:
    Path place_for(const Path& file);

    bool overwrite_;
    std::map<Path, Path> folders_;
    std::map<Path, int> moved_;
    std::set<Path> copied_;
};

}  // namespace hexflux
