#pragma once

#include "hexflux/io/name_pattern.hpp"
#include "hexflux/plugins/plugin.hpp"
#include "hexflux/plugins/post_action.hpp"
#include "hexflux/plugins/region.hpp"

namespace hexflux {

/// The series of .pyfrs files that a section describes: their names, their region and their
/// post-action. Every method but the getters is collective.
class NumberedFiles {
public:
    NumberedFiles(Section& section, const Problem& problem);

    /// Null if the section has a fault.
    const NamePattern* names() const { return names_ ? &*names_ : nullptr; }
    std::int64_t count() const { return count_; }
    bool is_whole() const { return region_.is_whole(); }
    /// This rank's elements that the files hold. Valid after survey().
    const std::vector<int>& elements() const { return elements_; }

    void survey(const Communicator& comm, const Mesh& mesh);
    /// Continues the numbering from `saved`, or from the existing files.
    void start(const RunContext& run, std::int64_t saved);
    /// Writes, in the background, the snapshot of elements() that `make` returns. Its name differs
    /// from those of the series' earlier files.
    void write(RunContext& run, const std::function<Snapshot()>& make);

private:
    std::optional<NamePattern> names_;
    MeshRegion region_;
    PostAction post_action_;
    std::vector<int> elements_;
    std::int64_t count_ = 0;
};

/// Adds basedir and basename, and the keys of regions and post-actions.
std::vector<Key> with_series_keys(std::vector<Key> keys);

}  // namespace hexflux
