#pragma once

#include <cstddef>

#include "hexflux/device/device.hpp"

namespace hexflux {

/// Host memory that the device can copy to and from at full speed, while the host goes on.
class PinnedMemory {
public:
    /// Allocates new memory, filled with zeros.
    PinnedMemory(Device& device, size_t bytes);
    /// Pins whole pages that exist already, and that must outlive this object.
    PinnedMemory(Device& device, std::span<std::byte> pages);
    PinnedMemory(const PinnedMemory&) = delete;
    PinnedMemory& operator=(const PinnedMemory&) = delete;
    ~PinnedMemory();

    std::byte* data() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Copies a range of a buffer to or from pinned memory, on a second queue, so that it overlaps the
/// kernels that are queued after it. Those kernels use the rest of the buffer, and two queues may
/// not use one buffer at once, so the range passes through a buffer of its own.
class Staging {
public:
    /// The buffer must outlive this.
    Staging(Device& device, Buffer& buffer, size_t first, size_t count);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// Starts a copy of the range's first bytes, after the kernels queued so far.
    void start_download(std::span<std::byte> to);
    /// Starts a copy of the pieces, end to end, to the range's start. Later kernels wait for it.
    void start_upload(std::span<const std::span<const std::byte>> pieces);

    /// Whether the last copy is done with the host's memory.
    bool is_done() const;
    void wait();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace hexflux
