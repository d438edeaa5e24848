#pragma once

#include <cstddef>

#include "hexflux/device/device.hpp"

namespace hexflux {

/// Pinned host memory that mirrors a range of a device buffer. Its copies use a second queue, so
/// that they overlap the kernels queued after them.
class Staging {
public:
    Staging(Device& device, Buffer& buffer, size_t first, size_t count);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    std::byte* data() const;

    /// Starts a copy of the first bytes to the host, after the kernels queued so far.
    void start_download(size_t bytes);

    /// Starts a copy of the first bytes to the device, for which kernels queued from now on wait.
    void start_upload(size_t bytes);

    /// Returns when the last copy is done, and the memory may be used.
    void wait();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace hexflux
