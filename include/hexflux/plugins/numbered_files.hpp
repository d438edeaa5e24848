#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/io/name_pattern.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The series of .pyfrs files that a section's basedir and basename describe.
class NumberedFiles {
public:
    explicit NumberedFiles(Section& section);

    /// Null if the section has a fault.
    const NamePattern* names() const { return names_ ? &*names_ : nullptr; }
    std::vector<Path> first() const {
        return names_ ? std::vector{names_->path(0, 0)} : std::vector<Path>{};
    }

    std::int64_t count() const { return count_; }

    /// Counts on from `saved`, or from the files that are there. Collective, as is next().
    void start(const Communicator& comm, std::int64_t saved);

    /// A name that no earlier file of the series has.
    Path next(const Communicator& comm, double time);

private:
    std::optional<NamePattern> names_;
    std::int64_t count_ = 0;
};

/// Adds basedir and basename, and PyFR's keys that go with them.
std::vector<Key> with_series_keys(std::vector<Key> keys);

}  // namespace hexflux
