#pragma once

#include <cstdint>
#include <memory>
#include <span>

namespace hexflux {

/// Memory that several processes on one node can map. It starts as zeros.
class SharedMemory {
public:
    /// These return null if the system has no room, or no memory of that name.
    static std::unique_ptr<SharedMemory> create(size_t bytes);
    static std::unique_ptr<SharedMemory> open(std::uint64_t name);

    SharedMemory(std::uint64_t name, std::span<std::byte> bytes, bool is_own)
        : name_(name), bytes_(bytes), is_named_(is_own) {}
    SharedMemory(const SharedMemory&) = delete;
    SharedMemory& operator=(const SharedMemory&) = delete;
    ~SharedMemory();

    std::uint64_t name() const { return name_; }
    std::span<std::byte> bytes() const { return bytes_; }
    /// Call this once the other processes have opened the memory, so that a kill leaves no file.
    void drop_name();

private:
    std::uint64_t name_;
    std::span<std::byte> bytes_;
    bool is_named_;
};

}  // namespace hexflux
