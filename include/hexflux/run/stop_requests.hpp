#pragma once

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/setup/options.hpp"

namespace hexflux {

/// Holds SIGUSR1 and SIGUSR2 back in every thread, to be polled: drivers replace any handler that
/// we install. Call it before any thread starts.
void hold_stop_signals();

/// Seconds, from "[[D-]HH:]MM:SS" or from a number with s, m, h or d after it.
double parse_duration(const std::string& text);

/// The three ways to ask for a checkpoint: a signal, the stop file and the wall-clock limit.
class StopRequests {
public:
    /// `clock` started with the program.
    StopRequests(const RunOptions& options, const Stopwatch& clock)
        : options_(options), clock_(clock), last_poll_(clock.seconds()) {}

    /// After each step: the reason to stop, if there is one. `reserve` is the seconds that a
    /// checkpoint is expected to take. Collective.
    std::optional<std::string> poll(const Communicator& comm, double reserve);

private:
    const RunOptions& options_;
    const Stopwatch& clock_;
    double last_poll_;
    double last_look_ = -1;
};

}  // namespace hexflux
