#pragma once

#include <deque>
#include <map>

#include "hexflux/core/file_lock.hpp"
#include "hexflux/io/backups.hpp"
#include "hexflux/io/case_identity.hpp"
#include "hexflux/io/snapshot.hpp"

namespace hexflux {

/// What a case writes, by its INI file.
struct CaseOutputs {
    std::string name;  ///< The INI file's, without its ending.
    std::string resolved_config;
    std::vector<const NamePattern*> series = {};
    std::vector<Path> histories = {};
};

/// A case's files on the disk. This is the one place that decides whose a file is, and so what a
/// run may resume from, move or delete. Only the first rank has one.
class CaseFiles {
public:
    struct Start {
        double time;
        Path snapshot;
    };

    /// Makes the output folders, locks the outputs against other jobs for as long as it lives, and
    /// looks at the files that are there. It changes none of them.
    CaseFiles(CaseOutputs outputs, std::string mesh_uuid);

    /// A snapshot outside the writers' schedules: "checkpoint" or "last-good".
    Path special_snapshot(std::string_view kind) const;

    /// The snapshots to try for --resume, the latest first. Warns of those passed over, and throws
    /// an InputError if the case has files and all are of another mesh.
    std::vector<Path> resumable(const std::string& mesh_file) const;
    void mark_damaged(const Path& snapshot);

    /// Clears the names that the run will write: of all the case's files or, in a restart, of those
    /// later than its start. Also removes what a killed run left half written.
    void clear_the_way(const std::optional<Start>& restart, Backups& backups);

    /// One more than the greatest count in the names of a series' files.
    std::int64_t next_count(const NamePattern& series) const;
    bool has_file_at(const NamePattern& series, double time) const;

private:
    enum class Owner {
        this_case,
        other_series,  ///< Its name fits ours by chance, as wing2{n}'s fit wing{n}.
        other_case,    ///< That case asks for the same names as this one.
        unknown,       ///< It cannot be read.
    };

    struct Found {
        Path path;
        const NamePattern* series;  ///< Null for a special snapshot.
        Owner owner = Owner::unknown;
        double time = 0;
        bool of_this_mesh = false;
        bool restartable = false;
        std::string problem = {};
    };

    void lock(const Path& output);
    void choose_special_name();
    std::vector<Found> special_files();
    Found examine(const Path& path, const NamePattern* series);
    std::optional<Backups::Reason> reason_to_clear(const Found& file,
                                                   const std::optional<Start>& restart) const;
    void remove_partial_files() const;

    CaseOutputs outputs_;
    std::string mesh_uuid_;
    CaseIdentity identity_;
    std::map<std::string, CaseIdentity> identities_;  // Of the files found, by their INI text.
    std::string special_name_;
    std::deque<FileLock> locks_;
    bool warned_of_locks_ = false;
    std::vector<Found> found_;
};

}  // namespace hexflux
