#pragma once

#include <optional>

#include <sys/types.h>

#include "hexflux/core/text.hpp"

namespace hexflux {

/// Another program, started without a shell, so that its arguments stay text.
class Process {
public:
    /// Seeks the first word on PATH. Throws an IoError if it cannot start.
    explicit Process(const Names& words);
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;
    ~Process() { wait(); }

    /// Its exit code, or 128 plus the signal that ended it.
    int wait();

private:
    pid_t id_ = 0;
    std::optional<int> code_;
};

/// A command's words, with quotes and backslashes read as a shell reads them. Nothing is expanded.
Names split_command(std::string_view command);

}  // namespace hexflux
