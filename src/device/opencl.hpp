#pragma once

// Only this module includes the OpenCL headers, which are slow to compile.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <atomic>
#include <deque>
#include <map>

#include <CL/opencl.hpp>

#include "hexflux/device/device.hpp"
#include "hexflux/device/kernel.hpp"

namespace hexflux {

std::string describe(const cl::Error& error);

/// Runs OpenCL calls, and turns a failure into an error that says what was being done.
template <class Work>
auto while_doing(const DeviceInfo& device, std::string_view what, Work work) {
    try {
        return work();
    } catch (const cl::Error& error) {
        throw DeviceError("{} failed on {} (driver {}): {}", what, device.name, device.driver,
                          describe(error));
    }
}

struct Buffer::Memory {
    Memory(std::shared_ptr<size_t> device_total, size_t bytes)
        : device_total(std::move(device_total)), bytes(bytes) {
        *this->device_total += bytes;
    }
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    ~Memory() { *device_total -= bytes; }

    std::shared_ptr<size_t> device_total;
    size_t bytes;
    cl::Buffer whole;  // The whole allocation, including any guard zones.
    cl::Buffer usable;
    size_t guard_bytes = 0;
    std::uint64_t serial = ++made;  // Identifies the buffer, since an address may be reused.

    static inline std::atomic<std::uint64_t> made = 0;
};

struct Program::Compiled {
    struct Parameter {
        std::string kernel;
        std::string name;
        std::string declaration;  // Such as "global const double*".
    };

    cl::Program program;
    std::string label;
    std::vector<Parameter> parameters = {};  // Each kernel's, in order.
};

struct Device::Context {
    cl::Device device;
    cl::Context context;
    cl::CommandQueue compute;
    cl::CommandQueue download;
    cl::CommandQueue upload;
    // Keyed by the digest of the source.
    std::map<std::string, std::shared_ptr<const Program::Compiled>> programs;

    struct Timing {
        std::string name;
        double bytes;
        cl::Event event;
    };
    std::deque<Timing> pending;
    Profile profile;

    /// Keeps an event for the profile, and adds older events to its totals.
    void record(const std::string& name, double bytes, const cl::Event& event);
    void settle(size_t leave);
};

/// Compiles, or loads what an earlier run compiled.
Program::Compiled build_with_cache(Device::Context& context, const DeviceInfo& device,
                                   const ProgramSource& source, const std::string& options);

/// Fills a buffer and its guard zones with signalling NaNs, which any arithmetic changes.
void poison(Device::Context& context, const Buffer& buffer);

/// Detects invalid writes to a buffer by one launch.
class BufferWatch {
public:
    BufferWatch(Device::Context& context, const Buffer& buffer, std::string argument);

    /// Throws if the guard zones have changed or, with `finite`, if a value has become non-finite.
    void check(const DeviceInfo& device, const std::string& kernel, bool finite) const;

private:
    std::vector<std::byte> contents() const;

    Device::Context& context_;
    const Buffer& buffer_;
    std::string argument_;
    std::vector<std::byte> before_;
};

}  // namespace hexflux
