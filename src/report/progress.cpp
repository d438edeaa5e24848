#include "hexflux/report/progress.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "hexflux/core/log.hpp"

namespace hexflux {

namespace {

constexpr int kWideTerminal = 100;
constexpr double kRedrawSeconds = 0.1;
constexpr double kLongestSilence = 60;

// Under mpirun, stdout is always a terminal, but has no columns when the job's output is
// redirected.
int terminal_columns() {
    winsize size{};
    return isatty(STDOUT_FILENO) != 0 && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col
                                                                                      : 0;
}

std::string clock_text(double seconds) {
    if (!(seconds < 1e9)) return "--:--:--";
    const auto whole = std::lround(seconds);
    return fmt::format("{:02}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

Progress::Progress(double start, double from, double end)
    : start_(std::min(start, from)),
      from_(from),
      end_(end),
      terminal_(terminal_columns() > 0),
      last_tenth_(static_cast<int>(10 * fraction(from))) {}

double Progress::fraction(double time) const {
    return end_ > start_ ? std::clamp((time - start_) / (end_ - start_), 0.0, 1.0) : 1;
}

std::string Progress::line(const ProgressState& state, double elapsed, int columns) const {
    if (const Convergence* steady = state.convergence)
        return fmt::format("residual  {:.2e} of {:g} step {} ela: {}{}{:.5g}", steady->residual(),
                           steady->tolerance(), steady->steps(), clock_text(elapsed),
                           steady->total_force().empty() ? "" : " force ",
                           fmt::join(steady->total_force(), " "))
            .substr(0, columns - 1);
    const double done = fraction(state.time);
    const int decimals =
        end_ > start_
            ? std::clamp(1 - static_cast<int>(std::floor(std::log10(end_ - start_))), 2, 12)
            : 2;
    const std::string percent = fmt::format("{:5.1f}%", std::floor(1000 * done + 1e-6) / 10);
    const std::string rest = fmt::format(
        "{:.{}f}/{:.{}f} ela: {} rem: {} step {}{} {:#.3g} GDoF/s", state.time, decimals, end_,
        decimals, clock_text(elapsed),
        clock_text(done == 1 ? 0 : elapsed * (end_ - state.time) / (state.time - from_)),
        state.step,
        columns == 0 || columns >= kWideTerminal ? fmt::format(" dt: {:.2e}", state.dt) : "",
        state.work / elapsed / 1e9);
    if (columns == 0) return fmt::format("{} {}", percent, rest);
    const int width =
        std::clamp(columns - 5 - static_cast<int>(percent.size() + rest.size()), 5, 40);
    std::string bar(static_cast<size_t>(done * width), '=');
    if (std::ssize(bar) < width) bar += '>';
    // A line that wraps cannot be redrawn.
    return fmt::format("{} [{:{}}] {}", percent, bar, width, rest).substr(0, columns - 1);
}

void Progress::update(const ProgressState& state, bool final) {
    const double elapsed = watch_.seconds();
    const double silence = elapsed - last_shown_;
    const int tenth = static_cast<int>(10 * fraction(state.time));
    const double residual = state.convergence != nullptr ? state.convergence->residual() : HUGE_VAL;
    const bool due = terminal_ ? silence >= kRedrawSeconds
                               : silence >= kLongestSilence || residual < least_residual_ / 10 ||
                                     (tenth > last_tenth_ && tenth < 10 && silence >= 1);
    if (!due && !final) return;
    last_shown_ = elapsed;
    last_tenth_ = tenth;
    least_residual_ = std::min(least_residual_, residual);
    if (!terminal_) return print_note(line(state, elapsed, 0));
    show_status(line(state, elapsed, std::max(2, terminal_columns())));
    if (final) keep_status();
}

}  // namespace hexflux
