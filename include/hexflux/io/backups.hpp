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

    /// Records that this run writes a file. Returns false if the file was claimed already.
    bool claim(const Path& file) { return claimed_.insert(real_path(file)).second; }
    bool is_claimed(const Path& file) const { return claimed_.contains(real_path(file)); }

    /// Logs what has been moved since the last report, and where to.
    void report();

private:
    static Path real_path(const Path& file) { return weakly_canonical(absolute(file)); }
    Path place_for(const Path& file);

    bool overwrite_;
    std::map<Path, Path> folders_;
    std::map<Path, int> moved_;
    std::set<Path> copied_;
    std::set<Path> claimed_;
};

}  // namespace hexflux
