#include "hexflux/device/staging.hpp"

#include <algorithm>
#include <utility>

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
            queue = device.context().download;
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
    Buffer& buffer;
    std::vector<cl::Event> begun = {};
    std::vector<cl::Event> downloads = {};
    std::vector<cl::Event> last_upload = {};  // It is empty or has one.
    bool has_uploaded = false;

    template <class Work>
    auto doing(Work work) const {
        return while_doing(device.info(), "a kernel, or the halo copy after it,", work);
    }

    void record(const std::string& name, size_t bytes, const cl::Event& event) const {
        if (device.options().profile)
            device.context().record(name, static_cast<double>(bytes), event);
    }
};

Staging::Staging(Device& device, Buffer& buffer)
    : state_(std::make_unique<State>(State{device, buffer})) {}

Staging::~Staging() = default;

void Staging::begin() {
    State& s = *state_;
    s.downloads.clear();
    s.begun.assign(1, {});
    s.doing([&] { s.device.context().compute.enqueueMarkerWithWaitList(nullptr, s.begun.data()); });
    s.device.flush();
}

void Staging::start_download(size_t from, std::span<std::byte> to) {
    State& s = *state_;
    s.doing([&] {
        const cl::CommandQueue& queue = s.device.context().download;
        const bool is_first = s.downloads.empty();
        queue.enqueueReadBuffer(s.buffer.memory()->usable, CL_FALSE, from, to.size(), to.data(),
                                is_first ? &s.begun : nullptr, &s.downloads.emplace_back());
        queue.flush();
        s.record("halo to host", to.size(), s.downloads.back());
    });
}

bool Staging::has_downloaded(size_t number) const {
    return state_->doing([&] {
        return state_->downloads[number].getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <=
               CL_COMPLETE;
    });
}

void Staging::wait_for_download(size_t number) {
    state_->doing([&] { state_->downloads[number].wait(); });
}

void Staging::start_upload(std::span<const std::byte> from, size_t to) {
    State& s = *state_;
    s.doing([&] {
        const cl::CommandQueue& queue = s.device.context().upload;
        const bool is_first = !std::exchange(s.has_uploaded, true);
        s.last_upload.assign(1, {});
        queue.enqueueWriteBuffer(s.buffer.memory()->usable, CL_FALSE, to, from.size(), from.data(),
                                 is_first ? &s.begun : nullptr, s.last_upload.data());
        queue.flush();
        s.record("halo to device", from.size(), s.last_upload[0]);
    });
}

void Staging::end() {
    State& s = *state_;
    if (std::exchange(s.has_uploaded, false))
        s.doing([&] { s.device.context().compute.enqueueBarrierWithWaitList(&s.last_upload); });
}

void Staging::wait_for_uploads() {
    if (!state_->last_upload.empty()) state_->doing([&] { state_->last_upload[0].wait(); });
}

}  // namespace hexflux
