#pragma once

#include <functional>
#include <future>

#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Runs one collective job at a time on a background thread, with its own communicator.
/// Construction and every method but busy() and longest_seconds() are collective.
class Background {
public:
    using Job = std::function<void(const Communicator&)>;

    explicit Background(const Communicator& comm);
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background();

    /// Waits for the previous job and starts this one. `then` runs on the main thread, once the job
    /// has succeeded.
    void start(Job job, std::function<void()> then = {});
    /// Waits for the job, and rethrows its exception, if any.
    void finish();
    /// Finishes the job if every rank is done with it.
    void poll();
    bool busy() const;
    double longest_seconds() const { return longest_; }

private:
    Communicator main_;
    MPI_Comm own_ = MPI_COMM_NULL;
    std::future<double> job_;
    std::function<void()> then_;
    double longest_ = 0;
};

}  // namespace hexflux
