#pragma once

#include "hexflux/core/files.hpp"

namespace hexflux {

/// An exclusive lock between processes, released when this object is destroyed or its process dies.
/// The lock file exists only while the lock is held, or after a kill.
class FileLock {
public:
    enum class State { held, held_by_another, unavailable };

    /// Tries to take the lock, without waiting.
    explicit FileLock(Path path);
    FileLock(const FileLock&) = delete;
    FileLock& operator=(const FileLock&) = delete;
    ~FileLock();

    State state() const { return state_; }
    /// Why the lock is unavailable, in the operating system's words.
    const std::string& reason() const { return reason_; }

private:
    Path path_;
    int descriptor_ = -1;
    State state_ = State::unavailable;
    std::string reason_;
};

}  // namespace hexflux
