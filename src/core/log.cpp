#include "hexflux/core/log.hpp"

#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>
#include <utility>

namespace hexflux {

namespace {

bool log_muted = false;
bool status_showing = false;

int warning_count = 0;
int output_errno = 0;

// A full disk under the log must not end a run, so a failure is reported only at exit.
void emit(std::FILE* stream, const std::string& text) {
    const bool written =
        std::fwrite(text.data(), 1, text.size(), stream) == text.size() && std::fflush(stream) == 0;
    if (!written && stream == stdout && output_errno == 0) output_errno = errno;
}

}  // namespace

void mute_log(bool muted) {
    log_muted = muted;
}

void show_status(std::string_view text) {
    if (log_muted) return;
    emit(stdout, fmt::format("\r{}\x1b[K", text));
    status_showing = true;
}

void keep_status() {
    if (std::exchange(status_showing, false)) emit(stdout, "\n");
}

void print_note(std::string_view text) {
    if (log_muted) return;
    if (std::exchange(status_showing, false)) emit(stdout, "\r\x1b[K");
    emit(stdout, fmt::format("{}\n", text));
}

void print_warning(std::string_view text) {
    if (log_muted) return;
    keep_status();
    ++warning_count;
    emit(stderr, fmt::format("warning: {}\n", text));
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
