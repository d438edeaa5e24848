#include "hexflux/device/staging.hpp"

#include "opencl.hpp"

namespace hexflux {

struct Staging::State {
    Device& device;
    cl::Buffer target;
    size_t offset;
    size_t bytes;
    cl::Buffer pinned = {};
    void* mapped = nullptr;
    cl::Event last_copy = {};

    void record(const std::string& name, size_t copied) {
        device.context().copy.flush();
        if (device.options().profile)
            device.context().record(name, static_cast<double>(copied), last_copy);
    }
};

Staging::Staging(Device& device, Buffer& buffer, size_t first, size_t count)
    : state_(std::make_unique<State>(State{device, buffer.memory()->usable,
                                           first * bytes_of(buffer.type()),
                                           count * bytes_of(buffer.type())})) {
    if (first + count > buffer.size())
        throw InternalError("the staged run lies outside '{}'", buffer.name());
    if (count == 0 || device.options().dry) return;
    while_doing(device.info(), "pinning host memory", [&] {
        state_->pinned = cl::Buffer(device.context().context, CL_MEM_ALLOC_HOST_PTR, state_->bytes);
        state_->mapped = device.context().copy.enqueueMapBuffer(
            state_->pinned, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, state_->bytes);
    });
}

Staging::~Staging() {
    if (state_->mapped == nullptr) return;
    cl_command_queue queue = state_->device.context().copy();
    clEnqueueUnmapMemObject(queue, state_->pinned(), state_->mapped, 0, nullptr, nullptr);
    clFinish(queue);
}

std::byte* Staging::data() const {
    return static_cast<std::byte*>(state_->mapped);
}

void Staging::start_download(size_t bytes) {
    if (bytes == 0) return;
    while_doing(state_->device.info(), "a halo copy", [&] {
        Device::Context& context = state_->device.context();
        std::vector<cl::Event> kernels(1);
        context.compute.enqueueMarkerWithWaitList(nullptr, kernels.data());
        context.compute.flush();
        context.copy.enqueueReadBuffer(state_->target, CL_FALSE, state_->offset, bytes,
                                       state_->mapped, &kernels, &state_->last_copy);
        state_->record("halo to host", bytes);
    });
}

void Staging::start_upload(size_t bytes) {
    if (bytes == 0) return;
    while_doing(state_->device.info(), "a halo copy", [&] {
        Device::Context& context = state_->device.context();
        context.copy.enqueueWriteBuffer(state_->target, CL_FALSE, state_->offset, bytes,
                                        state_->mapped, nullptr, &state_->last_copy);
        state_->record("halo to device", bytes);
        const std::vector<cl::Event> copy{state_->last_copy};
        context.compute.enqueueBarrierWithWaitList(&copy);
    });
}

void Staging::wait() {
    if (state_->last_copy() != nullptr)
        while_doing(state_->device.info(), "a kernel, or the halo copy after it,",
                    [&] { state_->last_copy.wait(); });
}

}  // namespace hexflux
