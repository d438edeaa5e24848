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

/// Copies parts of a buffer to and from pinned memory, on a queue for each direction. So the copies
/// overlap one another, and the kernels that work on the rest of the buffer meanwhile. Places are
/// in bytes.
class Staging {
public:
    /// The buffer must outlive this.
    Staging(Device& device, Buffer& buffer);
    Staging(const Staging&) = delete;
    Staging& operator=(const Staging&) = delete;
    ~Staging();

    /// Starts a round of copies, which follow the kernels queued so far.
    void begin();
    void start_download(size_t from, std::span<std::byte> to);
    /// These take a download's number in the round.
    bool has_downloaded(size_t number) const;
    void wait_for_download(size_t number);
    void start_upload(std::span<const std::byte> from, size_t to);
    /// Makes later kernels wait for the round's uploads.
    void end();
    /// Waits until the uploads so far are done with the host's memory.
    void wait_for_uploads();

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace hexflux
