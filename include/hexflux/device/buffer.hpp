#pragma once

#include <memory>
#include <string>

namespace hexflux {

enum class Scalar { int32, float32, float64 };

/// The type's name in OpenCL C.
constexpr const char* name_of(Scalar type) {
    return type == Scalar::int32 ? "int" : type == Scalar::float32 ? "float" : "double";
}
constexpr size_t bytes_of(Scalar type) {
    return type == Scalar::float64 ? 8 : 4;
}

/// Device memory that records its type and size. Buffers are created by Device.
class Buffer {
public:
    struct Memory;

    Buffer() = default;
    Buffer(std::string name, Scalar type, size_t size, std::shared_ptr<Memory> memory)
        : name_(std::move(name)), type_(type), size_(size), memory_(std::move(memory)) {}
    Buffer(Buffer&&) = default;
    Buffer& operator=(Buffer&&) = default;
    ~Buffer() = default;

    const std::string& name() const { return name_; }
    Scalar type() const { return type_; }
    size_t size() const { return size_; }
    size_t bytes() const { return size_ * bytes_of(type_); }

    Buffer alias() const { return {name_, type_, size_, memory_}; }
    /// Null in a buffer that was never allocated.
    const Memory* memory() const { return memory_.get(); }

private:
    std::string name_;
    Scalar type_ = Scalar::int32;
    size_t size_ = 0;
    std::shared_ptr<Memory> memory_;
};

/// A number that has been cast to a device's precision, by Device::real().
class Real {
public:
    Scalar type() const { return type_; }
    double value() const { return value_; }

private:
    friend class Device;
    Real(Scalar type, double value) : type_(type), value_(value) {}

    Scalar type_;
    double value_;
};

}  // namespace hexflux
