#include "hexflux/core/shared_memory.hpp"

#include <random>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

namespace hexflux {

namespace {

std::string shared_path(std::uint64_t name) {
    return fmt::format("/hexflux-{:016x}", name);
}

// Closes the descriptor.
std::unique_ptr<SharedMemory> map_whole(int descriptor, std::uint64_t name, bool is_own) {
    const auto bytes = static_cast<size_t>(lseek(descriptor, 0, SEEK_END));
    void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    if (start == MAP_FAILED) return nullptr;
    return std::make_unique<SharedMemory>(name, std::span(static_cast<std::byte*>(start), bytes),
                                          is_own);
}

}  // namespace

std::unique_ptr<SharedMemory> SharedMemory::create(size_t bytes) {
    std::random_device entropy;
    const std::uint64_t name = std::uniform_int_distribution<std::uint64_t>()(entropy);
    const int descriptor = shm_open(shared_path(name).c_str(), O_RDWR | O_CREAT | O_EXCL, 0600);
    if (descriptor < 0) return nullptr;
    // The space is reserved now, since a container may have little shared memory. If that fails,
    // the object stays empty and the mapping fails.
    const auto page = static_cast<size_t>(getpagesize());
    fallocate(descriptor, 0, 0, static_cast<off_t>((bytes / page + 1) * page));
    std::unique_ptr<SharedMemory> memory = map_whole(descriptor, name, true);
    if (!memory) shm_unlink(shared_path(name).c_str());
    return memory;
}

std::unique_ptr<SharedMemory> SharedMemory::open(std::uint64_t name) {
    const int descriptor = shm_open(shared_path(name).c_str(), O_RDWR, 0);
    return descriptor < 0 ? nullptr : map_whole(descriptor, name, false);
}

SharedMemory::~SharedMemory() {
    drop_name();
    munmap(bytes_.data(), bytes_.size());
}

void SharedMemory::drop_name() {
    if (std::exchange(is_named_, false)) shm_unlink(shared_path(name_).c_str());
}

}  // namespace hexflux
