#pragma once

#include <chrono>

namespace hexflux {

class Stopwatch {
public:
    double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

/// The time since the program started. The clock starts at its first use, at the top of main().
inline const Stopwatch& program_clock() {
    static const Stopwatch clock;
    return clock;
}

/// Adds its own lifetime to a total.
class Timed {
public:
    explicit Timed(double& total) : total_(total) {}
    Timed(const Timed&) = delete;
    Timed& operator=(const Timed&) = delete;
    ~Timed() { total_ += watch_.seconds(); }

private:
    double& total_;
    Stopwatch watch_;
};

}  // namespace hexflux
