#include "hexflux/core/log.hpp"

#include <cstdio>
#include <string>

namespace hexflux {

namespace {

bool log_muted = false;
bool status_showing = false;

// A closed pipe or a full log disk must not end a run, so failures are ignored.
void emit(std::FILE* stream, const std::string& text) {
    (void)std::fwrite(text.data(), 1, text.size(), stream);
    (void)std::fflush(stream);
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
    emit(stderr, fmt::format("warning: {}\n", text));
}

void print_error(std::string_view text) {
    keep_status();
    emit(stderr, fmt::format("error: {}\n", text));
}

}  // namespace hexflux
