#include "hexflux/device/device.hpp"

#include <algorithm>

#include "hexflux/core/hash.hpp"
#include "opencl.hpp"

namespace hexflux {

namespace {

constexpr size_t kGuardBytes = 4096;  // A multiple of any device's alignment.
constexpr size_t kMostPendingEvents = 1024;

}  // namespace

void Device::Context::record(const std::string& name, double bytes, const cl::Event& event) {
    pending.push_back({name, bytes, event});
    if (pending.size() > kMostPendingEvents) settle(kMostPendingEvents / 2);
}

void Device::Context::settle(size_t leave) {
    for (; pending.size() > leave; pending.pop_front()) {
        const Timing& timing = pending.front();
        timing.event.wait();
        ProfileRow& row = profile[timing.name];
        ++row.calls;
        row.bytes += timing.bytes;
        row.seconds +=
            1e-9 * static_cast<double>(timing.event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                       timing.event.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    }
}

Device::Device(DeviceInfo info, Precision precision, DeviceOptions options)
    : info_(std::move(info)),
      precision_(precision),
      options_(options),
      context_(std::make_unique<Context>()) {
    if (options.dry) return;
    while_doing(info_, "opening the device", [&] {
        const cl_command_queue_properties properties =
            options.profile ? CL_QUEUE_PROFILING_ENABLE : 0;
        context_->device = cl::Device(static_cast<cl_device_id>(info_.handle), true);
        context_->context = cl::Context(context_->device);
        for (cl::CommandQueue* queue : {&context_->compute, &context_->download, &context_->upload})
            *queue = cl::CommandQueue(context_->context, context_->device, properties);
    });
}

Device::~Device() {
    if (options_.dry) return;
    clFinish(context_->compute());
    clFinish(context_->download());
    clFinish(context_->upload());
}

Real Device::real(double value) const {
    return {real_type(), precision_ == Precision::float32 ? static_cast<float>(value) : value};
}

// Drivers allocate lazily, so without this check a later launch would fail, or swap to the host.
void Device::require_room(const std::string& name, size_t bytes) const {
    if (bytes <= info_.largest_buffer && *allocated_ + bytes <= info_.memory) return;
    const auto size = [](size_t count) { return format_bytes(static_cast<double>(count)); };
    throw DeviceError(
        "{} has too little memory: '{}' needs {} beside the {} in use, and it offers {}, with {} "
        "in one buffer. Use more devices; hexflux check gives the whole need",
        info_.name, name, size(bytes), size(*allocated_), size(info_.memory),
        size(info_.largest_buffer));
}

Buffer Device::allocate(std::string name, Scalar type, size_t count) {
    // OpenCL has no empty buffers.
    const size_t bytes = std::max<size_t>(count, 1) * bytes_of(type);
    require_room(name, bytes);
    auto memory = std::make_shared<Buffer::Memory>(allocated_, bytes);
    if (options_.dry) return {std::move(name), type, count, memory};
    return while_doing(
        info_,
        fmt::format("allocating {} for '{}'", format_bytes(static_cast<double>(bytes)), name), [&] {
            memory->guard_bytes = options_.guard ? kGuardBytes : 0;
            memory->usable = memory->whole =
                cl::Buffer(context_->context, CL_MEM_READ_WRITE, bytes + 2 * memory->guard_bytes);
            const cl_buffer_region inside{memory->guard_bytes, bytes};
            if (options_.guard)
                memory->usable = memory->whole.createSubBuffer(
                    CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &inside);
            Buffer buffer(std::move(name), type, count, memory);
            if (options_.guard) poison(*context_, buffer);
            return buffer;
        });
}

Buffer Device::reals(std::string name, size_t count) {
    return allocate(std::move(name), real_type(), count);
}
Buffer Device::integers(std::string name, size_t count) {
    return allocate(std::move(name), Scalar::int32, count);
}

Buffer Device::upload(std::string name, const std::vector<double>& values) {
    Buffer buffer = reals(std::move(name), values.size());
    write(buffer, 0, values);
    return buffer;
}

Buffer Device::upload(std::string name, const std::vector<std::int32_t>& values) {
    Buffer buffer = integers(std::move(name), values.size());
    write(buffer, 0, values);
    return buffer;
}

void Device::transfer(const Buffer& buffer, Scalar type, size_t first, size_t count, const void* in,
                      void* out) {
    if (buffer.type() != type || first + count > buffer.size()) {
        throw InternalError("'{}' holds {} of {}, so has no {} of {} from {}", buffer.name(),
                            buffer.size(), name_of(buffer.type()), count, name_of(type), first);
    }
    if (count == 0 || options_.dry) return;
    while_doing(info_, "a kernel, or the copy after it,", [&] {
        const size_t size = bytes_of(type);
        cl::Event event;
        if (in != nullptr) {
            context_->compute.enqueueWriteBuffer(buffer.memory()->usable, CL_TRUE, first * size,
                                                 count * size, in, nullptr, &event);
        } else {
            context_->compute.enqueueReadBuffer(buffer.memory()->usable, CL_TRUE, first * size,
                                                count * size, out, nullptr, &event);
        }
        if (options_.profile)
            context_->record(in != nullptr ? "copy to device" : "copy to host",
                             static_cast<double>(count * size), event);
    });
}

void Device::write(Buffer& buffer, size_t first, std::span<const double> values) {
    if (precision_ == Precision::float64)
        return transfer(buffer, Scalar::float64, first, values.size(), values.data(), nullptr);
    const std::vector<float> narrow(values.begin(), values.end());
    transfer(buffer, Scalar::float32, first, narrow.size(), narrow.data(), nullptr);
}

void Device::write(Buffer& buffer, size_t first, std::span<const std::int32_t> values) {
    transfer(buffer, Scalar::int32, first, values.size(), values.data(), nullptr);
}

std::vector<double> Device::read(const Buffer& buffer, size_t first, size_t count) {
    if (precision_ == Precision::float64) {
        std::vector<double> values(count);
        transfer(buffer, Scalar::float64, first, count, nullptr, values.data());
        return values;
    }
    std::vector<float> narrow(count);
    transfer(buffer, Scalar::float32, first, count, nullptr, narrow.data());
    return {narrow.begin(), narrow.end()};
}

std::vector<std::int32_t> Device::read_integers(const Buffer& buffer) {
    std::vector<std::int32_t> values(buffer.size());
    transfer(buffer, Scalar::int32, 0, values.size(), nullptr, values.data());
    return values;
}

void Device::repeat(Buffer& buffer, size_t count) {
    const size_t size = bytes_of(buffer.type());
    while_doing(info_, "a copy", [&] {
        for (size_t done = count; done < buffer.size(); done *= 2)
            context_->compute.enqueueCopyBuffer(buffer.memory()->usable, buffer.memory()->usable, 0,
                                                done * size,
                                                std::min(done, buffer.size() - done) * size);
    });
}

void Device::copy(const Buffer& source, Buffer& target) {
    if (source.type() != target.type() || source.size() != target.size())
        throw InternalError("'{}' and '{}' differ in type or size", source.name(), target.name());
    copy(source, 0, target, 0, source.size());
}

void Device::copy(const Buffer& source, size_t from, Buffer& target, size_t to, size_t count) {
    if (count == 0) return;
    const size_t size = bytes_of(source.type());
    while_doing(info_, "a copy", [&] {
        context_->compute.enqueueCopyBuffer(source.memory()->usable, target.memory()->usable,
                                            from * size, to * size, count * size);
    });
}

void Device::clear(Buffer& buffer) {
    if (options_.dry || buffer.size() == 0) return;
    while_doing(info_, "clearing a buffer", [&] {
        context_->compute.enqueueFillBuffer(buffer.memory()->usable, cl_int{0}, 0, buffer.bytes());
    });
}

Program Device::build(const ProgramSource& source) {
    std::string options = "-cl-std=CL1.2 -cl-kernel-arg-info -cl-mad-enable -w" + source.options();
    if (precision_ == Precision::float32) options += " -cl-single-precision-constant";
    if (const auto extra = environment("HEXFLUX_KERNEL_OPTIONS")) options += " " + *extra;
    if (options_.show_source) options_.show_source(source, options);
    if (options_.dry) return {};
    const std::string key = digest(source.text());
    if (!context_->programs.contains(key)) {
        context_->programs[key] = while_doing(info_, "compiling", [&] {
            return std::make_shared<const Program::Compiled>(
                build_with_cache(*context_, info_, source, options));
        });
    }
    return {context_->programs[key], source.arguments()};
}

std::string Device::fingerprint() const {
    std::string text = fmt::format("{}\n{}\n{}\n{}", info_.platform, info_.name, info_.driver,
                                   environment("HEXFLUX_KERNEL_OPTIONS").value_or(""));
    for (const auto& program : context_->programs) text += "\n" + program.first;
    return text;
}

void Device::flush() {
    while_doing(info_, "a kernel", [&] { context_->compute.flush(); });
}
void Device::finish() {
    while_doing(info_, "a kernel", [&] { context_->compute.finish(); });
}

const Profile& Device::profile() {
    while_doing(info_, "profiling", [&] { context_->settle(0); });
    return context_->profile;
}

}  // namespace hexflux
