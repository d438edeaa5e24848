#include <cmath>
#include <cstring>

#include "opencl.hpp"

namespace hexflux {

namespace {

// Signalling NaNs of each precision. Read as ints, they are huge.
constexpr std::uint32_t kFloatPoison = 0x7FA5A5A5;
constexpr std::uint64_t kDoublePoison = 0x7FF5A5A5A5A5A5A5;

size_t whole_bytes(const Buffer& buffer) {
    return buffer.memory()->whole.getInfo<CL_MEM_SIZE>();
}

template <class Float>
bool finite_at(const std::byte* bytes) {
    Float value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return std::isfinite(value);
}

}  // namespace

void poison(Device::Context& context, const Buffer& buffer) {
    if (buffer.type() == Scalar::float64) {
        context.compute.enqueueFillBuffer(buffer.memory()->whole, kDoublePoison, 0,
                                          whole_bytes(buffer));
    } else {
        context.compute.enqueueFillBuffer(buffer.memory()->whole, kFloatPoison, 0,
                                          whole_bytes(buffer));
    }
    context.compute.finish();
}

BufferWatch::BufferWatch(Device::Context& context, const Buffer& buffer, std::string argument)
    : context_(context), buffer_(buffer), argument_(std::move(argument)), before_(contents()) {}

std::vector<std::byte> BufferWatch::contents() const {
    std::vector<std::byte> bytes(whole_bytes(buffer_));
    context_.download.finish();
    context_.upload.finish();
    context_.compute.enqueueReadBuffer(buffer_.memory()->whole, CL_TRUE, 0, bytes.size(),
                                       bytes.data());
    return bytes;
}

void BufferWatch::check(const DeviceInfo& device, const std::string& kernel, bool finite) const {
    const std::vector<std::byte> after = contents();
    const size_t size = bytes_of(buffer_.type());
    const auto guard = static_cast<std::int64_t>(buffer_.memory()->guard_bytes / size);
    for (size_t at = 0; at < after.size(); at += size) {
        if (std::memcmp(&after[at], &before_[at], size) == 0) continue;
        const std::int64_t index = static_cast<std::int64_t>(at / size) - guard;
        const auto place = [&] {
            return fmt::format(
                "index {} of buffer '{}' (argument '{}', {} values), on {} with driver {}", index,
                buffer_.name(), argument_, buffer_.size(), device.name, device.driver);
        };
        if (index < 0 || index >= static_cast<std::int64_t>(buffer_.size())) {
            throw DeviceError("kernel '{}' wrote outside its buffer, at {}", kernel, place());
        }
        if (!finite || buffer_.type() == Scalar::int32) continue;
        if (!(buffer_.type() == Scalar::float64 ? finite_at<double>(&after[at])
                                                : finite_at<float>(&after[at]))) {
            throw BlowUpError("kernel '{}' wrote the first value that is not finite, at {}", kernel,
                              place());
        }
    }
}

}  // namespace hexflux
