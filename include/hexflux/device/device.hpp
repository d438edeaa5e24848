#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "hexflux/core/error.hpp"
#include "hexflux/device/buffer.hpp"
#include "hexflux/device/catalog.hpp"
#include "hexflux/device/program_source.hpp"

namespace hexflux {

struct DeviceOptions {
    /// Fills new buffers with NaNs, and checks guard zones after each launch.
    bool guard = false;
    bool check_finite = false;  ///< With `guard`: a launch that writes a NaN is an error too.
    bool profile = false;
    /// A dry run only counts the memory requested: nothing is opened, compiled or copied.
    bool dry = false;
    /// If set, this is called with each program and its compiler options, even in a dry run.
    std::function<void(const ProgramSource&, const std::string&)> show_source = {};
};

struct ProfileRow {
    std::int64_t calls = 0;
    double seconds = 0;
    double bytes = 0;
};
using Profile = std::map<std::string, ProfileRow>;

struct Program {
    struct Compiled;
    std::shared_ptr<const Compiled> compiled;
    std::map<std::string, double> arguments = {};  ///< See ProgramSource::argument().
};

/// One OpenCL device at one precision. Commands run in the order in which they are given.
class Device {
public:
    struct Context;

    Device(DeviceInfo info, Precision precision, DeviceOptions options = {});
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device();

    const DeviceInfo& info() const { return info_; }
    Precision precision() const { return precision_; }
    const DeviceOptions& options() const { return options_; }
    Context& context() const { return *context_; }

    /// Casts a number to the device's precision. A kernel's `real` argument accepts nothing else.
    Real real(double value) const;

    /// These allocate uninitialised buffers, and throw a DeviceError if the device has no room.
    Buffer reals(std::string name, size_t count);
    Buffer integers(std::string name, size_t count);

    Buffer upload(std::string name, const std::vector<double>& values);
    Buffer upload(std::string name, const std::vector<std::int32_t>& values);

    /// These convert to and from the device's precision, and block until the copy is done.
    void write(Buffer& buffer, size_t first, std::span<const double> values);
    void write(Buffer& buffer, size_t first, std::span<const std::int32_t> values);
    std::vector<double> read(const Buffer& buffer, size_t first, size_t count);
    std::vector<double> read(const Buffer& buffer) { return read(buffer, 0, buffer.size()); }
    std::vector<std::int32_t> read_integers(const Buffer& buffer);

    /// Queues a copy between two buffers of one type and size.
    void copy(const Buffer& source, Buffer& target);
    /// Queues a copy of `count` values. The two ranges may be in one buffer if they do not overlap.
    void copy(const Buffer& source, size_t from, Buffer& target, size_t to, size_t count);
    /// Queues the zeroing of a whole buffer.
    void clear(Buffer& buffer);
    /// Queues copies of a buffer's first `count` values over the rest.
    void repeat(Buffer& buffer, size_t count);

    Program build(const ProgramSource& source);

    /// Identifies this device, its driver and every program built so far.
    std::string fingerprint() const;

    /// Submits the queued commands without waiting for them.
    void flush();
    void finish();

    /// The total size of the buffers that exist now.
    size_t allocated_bytes() const { return *allocated_; }

    const Profile& profile();

private:
    Scalar real_type() const {
        return precision_ == Precision::float32 ? Scalar::float32 : Scalar::float64;
    }
    void require_room(const std::string& name, size_t bytes) const;
    Buffer allocate(std::string name, Scalar type, size_t count);
    void transfer(const Buffer& buffer, Scalar type, size_t first, size_t count, const void* in,
                  void* out);

    DeviceInfo info_;
    Precision precision_;
    DeviceOptions options_;
    std::shared_ptr<size_t> allocated_ = std::make_shared<size_t>();  // Buffers may outlive this.
    std::unique_ptr<Context> context_;
};

}  // namespace hexflux
