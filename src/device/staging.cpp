#include "hexflux/device/staging.hpp"

#include <algorithm>

#include "opencl.hpp"

namespace hexflux {

struct PinnedMemory::State {
    cl::CommandQueue queue = {};
    cl::Buffer buffer = {};
    std::byte* mapped = nullptr;

    // Drivers pin the host memory of a buffer that is mapped.
    void map(Device& device, cl_mem_flags flags, size_t bytes, void* pages) {
        if (bytes == 0 || device.options().dry) return;
        while_doing(device.info(), "pinning host memory", [&] {
            queue = device.context().copy;
            buffer = cl::Buffer(device.context().context, flags, bytes, pages);
            mapped = static_cast<std::byte*>(
                queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes));
        });
    }
};

PinnedMemory::PinnedMemory(Device& device, size_t bytes) : state_(std::make_unique<State>()) {
    state_->map(device, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr);
    if (data() != nullptr) std::fill_n(data(), bytes, std::byte{});
}

PinnedMemory::PinnedMemory(Device& device, std::span<std::byte> pages)
    : state_(std::make_unique<State>()) {
    state_->map(device, CL_MEM_USE_HOST_PTR, pages.size(), pages.data());
}

PinnedMemory::~PinnedMemory() {
    if (data() == nullptr) return;
    clEnqueueUnmapMemObject(state_->queue(), state_->buffer(), data(), 0, nullptr, nullptr);
    clFinish(state_->queue());
}

std::byte* PinnedMemory::data() const {
    return state_->mapped;
}

struct Staging::State {
    Device& device;
    Buffer& whole;
    size_t offset;
    Buffer between;
    cl::Event last_copy = {};               // The last transfer, on the second queue.
    std::vector<cl::Event> last_move = {};  // The last copy within the device, if any.

    void record(const std::string& name, size_t copied) {
        if (device.options().profile)
            device.context().record(name, static_cast<double>(copied), last_copy);
    }
};

Staging::Staging(Device& device, Buffer& buffer, size_t first, size_t count)
    : state_(std::make_unique<State>(
          State{device, buffer, first * bytes_of(buffer.type()), device.reals("halo", count)})) {
    if (first + count > buffer.size())
        throw InternalError("the staged run lies outside '{}'", buffer.name());
}

Staging::~Staging() = default;

void Staging::start_download(std::span<std::byte> to) {
    if (to.empty()) return;
    wait();
    State& s = *state_;
    while_doing(s.device.info(), "a halo copy", [&] {
        Device::Context& context = s.device.context();
        s.last_move.assign(1, {});
        context.compute.enqueueCopyBuffer(s.whole.memory()->usable, s.between.memory()->usable,
                                          s.offset, 0, to.size(), nullptr, s.last_move.data());
        context.compute.flush();
        context.copy.enqueueReadBuffer(s.between.memory()->usable, CL_FALSE, 0, to.size(),
                                       to.data(), &s.last_move, &s.last_copy);
        context.copy.flush();
        s.record("halo to host", to.size());
    });
}

void Staging::start_upload(std::span<const std::span<const std::byte>> pieces) {
    if (pieces.empty()) return;
    State& s = *state_;
    while_doing(s.device.info(), "a halo copy", [&] {
        Device::Context& context = s.device.context();
        size_t bytes = 0;
        for (const std::span<const std::byte> piece : pieces) {
            context.copy.enqueueWriteBuffer(s.between.memory()->usable, CL_FALSE,
                                            std::exchange(bytes, bytes + piece.size()),
                                            piece.size(), piece.data(), &s.last_move, &s.last_copy);
            s.record("halo to device", piece.size());
        }
        context.copy.flush();
        const std::vector<cl::Event> copied{s.last_copy};
        s.last_move.assign(1, {});
        context.compute.enqueueCopyBuffer(s.between.memory()->usable, s.whole.memory()->usable, 0,
                                          s.offset, bytes, &copied, s.last_move.data());
    });
}

bool Staging::is_done() const {
    return state_->last_copy() == nullptr || while_doing(state_->device.info(), "a halo copy", [&] {
               return state_->last_copy.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE;
           });
}

void Staging::wait() {
    if (state_->last_copy() != nullptr)
        while_doing(state_->device.info(), "a kernel, or the halo copy after it,",
                    [&] { state_->last_copy.wait(); });
}

}  // namespace hexflux
