#pragma once

#include "hexflux/io/name_pattern.hpp"

namespace hexflux {

/// What tells one case from another: the basedir and basename of its series of .pyfrs files.
/// Every snapshot holds its case's INI file, and so says whose it is.
class CaseIdentity {
public:
    struct Series {
        std::string section;
        NamePattern names;
        bool restartable;  ///< Its files are solutions on the whole mesh.
    };

    explicit CaseIdentity(const std::string& resolved_config);

    /// The series that a file of this name and time came from, if any.
    const Series* writer_of(const Path& file, double time) const;

    /// Where the checkpoint and the last good state go.
    Path special_folder() const;

    /// Eight characters that tell it from the other cases in that folder.
    std::string tag() const;

    /// Folders are compared as seen from one file, since a case may have been moved, or started
    /// from elsewhere. This case calls that file's folder `folder`, and the other calls it
    /// `its_folder`.
    bool is_same_case(const Path& folder, const CaseIdentity& other, const Path& its_folder) const;

private:
    bool is_restartable() const;

    std::vector<Series> series_;
};

}  // namespace hexflux
