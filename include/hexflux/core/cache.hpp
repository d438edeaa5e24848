#pragma once

#include <optional>
#include <string>

#include "hexflux/core/files.hpp"

namespace hexflux {

/// An entry in the user's cache folder. If the folder cannot be written, nothing is loaded or
/// stored.
class CacheEntry {
public:
    /// `key` is any text that identifies the content.
    explicit CacheEntry(std::string_view key);
    CacheEntry(const CacheEntry&) = delete;
    CacheEntry& operator=(const CacheEntry&) = delete;
    ~CacheEntry();

    /// Returns nothing if the entry is absent or damaged.
    std::optional<std::string> load() const;
    /// Loads the entry, after waiting for any rank or job that is making it. If there is still
    /// nothing, the caller is to make the content, and others wait until this object is destroyed.
    std::optional<std::string> load_or_claim();
    void claim();
    void store(std::string_view content) const;

private:
    Path path_;
    int lock_ = -1;
};

}  // namespace hexflux
