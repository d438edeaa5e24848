#pragma once

#include "hexflux/core/files.hpp"

namespace hexflux {

/// An exclusive lock between processes. It ends with this object or with its process, however that
/// dies. The lock file exists only while the lock is held, or after a kill.
class FileLock {
public:
    enum class State { held, held_by_another, unavailable };

    /// Does not wait.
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
