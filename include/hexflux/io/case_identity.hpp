#pragma once

#include "hexflux/io/name_pattern.hpp"

namespace hexflux {

/// Identifies a case by the basedir and basename of each of its series of .pyfrs files. Every
/// snapshot stores its case's INI file, from which its owner can be identified.
class CaseIdentity {
public:
    struct Series {
        std::string section;
        NamePattern names;
        bool restartable;  ///< Whether its files are solutions on the whole mesh.
    };

    explicit CaseIdentity(const std::string& resolved_config);

    /// The series that a file of this name and time came from, if any.
    const Series* writer_of(const Path& file, double time) const;

    /// The folder for the checkpoint and the last good state.
    Path special_folder() const;

    /// Eight characters that distinguish this case from the others in that folder.
    std::string tag() const;

    /// Compares two cases. Either may have been moved or started from another folder, so folders
    /// are compared relative to one file, whose folder is `folder` in this case's INI file and
    /// `its_folder` in the other's.
    bool is_same_case(const Path& folder, const CaseIdentity& other, const Path& its_folder) const;

private:
    bool is_restartable() const;

    std::vector<Series> series_;
};

}  // namespace hexflux
