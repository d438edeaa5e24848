#include "hexflux/core/log.hpp"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <set>
#include <string>
#include <system_error>
#include <utility>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log_file.hpp"

namespace hexflux {

namespace {

bool log_muted = false;
bool status_showing = false;

int warning_count = 0;
int output_errno = 0;

std::optional<std::set<std::string>> warnings_given;

struct Diversion {
    std::ofstream file;
    std::string subject;
};
std::optional<Diversion> diversion;

// A full disk under the log must not end a run, so a failure is reported only at exit.
void emit(std::FILE* stream, const std::string& text) {
    const bool written =
        std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
    if (!written && stream == stdout && output_errno == 0) output_errno = errno;
}

void erase_status() {
    if (std::exchange(status_showing, false)) emit(stdout, "\r\x1b[K");
}

}  // namespace

void drop_repeated_warnings() {
    warnings_given.emplace();
}

LogFile::LogFile(const Path& path, std::string subject) {
    if (log_muted) return;
    std::ofstream file(path, std::ios::app);
    if (!file) throw IoError("cannot write {}: {}", path.string(), system_reason());
    diversion = {std::move(file), std::move(subject) + ": "};
}

LogFile::~LogFile() {
    erase_status();
    diversion.reset();
}

void mute_log(bool muted) {
    log_muted = muted;
}

void show_status(std::string_view text) {
    if (log_muted) return;
    emit(stdout, fmt::format("\r{}\x1b[K", text));
    status_showing = true;
}

void keep_status() {
    if (diversion) erase_status();
    if (std::exchange(status_showing, false)) emit(stdout, "\n");
}

void print_note(std::string_view text) {
    if (log_muted) return;
    if (diversion) {
        diversion->file << text << '\n' << std::flush;
        return;
    }
    erase_status();
    emit(stdout, fmt::format("{}\n", text));
}

void print_warning(std::string_view text) {
    if (log_muted) return;
    if (diversion) print_note(fmt::format("warning: {}", text));
    if (warnings_given && !warnings_given->emplace(text).second) return;
    keep_status();
    ++warning_count;
    emit(stderr, fmt::format("warning: {}{}\n", diversion ? diversion->subject : "", text));
}

int warnings_printed() {
    return warning_count;
}

std::optional<std::string> output_failure() {
    if (output_errno == 0) return std::nullopt;
    return std::generic_category().message(output_errno);
}

void print_error(std::string_view text) {
    keep_status();
    emit(stderr, fmt::format("error: {}\n", text));
}

}  // namespace hexflux
