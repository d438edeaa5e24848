#pragma once

#include <functional>
#include <future>

#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// Does one collective job at a time beside the main thread, on a communicator of its own.
/// Every method but busy() and longest_seconds() is collective, and so is construction.
class Background {
public:
    using Job = std::function<void(const Communicator&)>;

    explicit Background(const Communicator& comm);
    Background(const Background&) = delete;
    Background& operator=(const Background&) = delete;
    ~Background();

    /// After finishing the last job. `then` runs on the main thread, once the job has succeeded.
    void start(Job job, std::function<void()> then = {});
    /// Waits for the job, and throws what it threw.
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
