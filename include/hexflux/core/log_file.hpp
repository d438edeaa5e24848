#pragma once

#include "hexflux/core/files.hpp"

namespace hexflux {

/// From now on, the standard error gets each warning only once.
void drop_repeated_warnings();

/// While it lives, notes are added to a file in place of the standard output. Warnings go there
/// too, and to the standard error after `subject`.
class LogFile {
public:
    LogFile(const Path& path, std::string subject);
    LogFile(const LogFile&) = delete;
    LogFile& operator=(const LogFile&) = delete;
    ~LogFile();
};

}  // namespace hexflux
