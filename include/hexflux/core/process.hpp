#pragma once

#include <optional>

#include <sys/types.h>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// A child process. It is started without a shell, so its arguments are not interpreted.
class Process {
public:
    /// Looks for the first word on PATH and runs it. Throws an IoError if it cannot start.
    explicit Process(const Names& words);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { wait(); }

    /// Waits, and returns the exit code, or 128 plus the number of the signal that ended it.
    int wait();

private:
    pid_t id_ = 0;
    std::optional<int> code_;
};

/// A command's words, with quotes and backslashes read as a shell reads them. Nothing is expanded.
Names split_command(std::string_view command);

}  // namespace hexflux
