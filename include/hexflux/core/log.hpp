#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace hexflux {

/// Silences this process. Every rank but the first is muted, so shared code may log freely.
void mute_log(bool muted);

/// Shows a status line, which the next one overwrites. Use it only on a terminal.
void show_status(std::string_view text);

/// Keeps the status line, if one is showing, and moves below it.
void keep_status();

void print_note(std::string_view text);
void print_warning(std::string_view text);

int warnings_printed();

/// The reason that a write to the standard output failed, if any has.
std::optional<std::string> output_failure();

/// Prints even when muted: the failing rank need not be the first.
void print_error(std::string_view text);

template <class... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
    print_note(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
    print_warning(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace hexflux
