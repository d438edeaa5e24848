#pragma once

#include <string_view>

#include "hexflux/device/device.hpp"

namespace hexflux {

/// A kernel's first launch was refused for want of local memory or registers, and did nothing.
class KernelTooLarge : public DeviceError {
public:
    using DeviceError::DeviceError;
};

/// A compiled kernel. Arguments are bound by name and checked against the compiled signature. Every
/// launch must bind all of them again, so a stale value cannot be used.
class Kernel {
public:
    Kernel(Device& device, const Program& program, std::string name);
    /// A draft, which only records what is bound to it, so that its signature can be written.
    Kernel(Device& device, std::string name);
    Kernel(Kernel&&) noexcept;
    Kernel& operator=(Kernel&&) noexcept;
    ~Kernel();

    const std::string& name() const;
    bool takes(std::string_view argument) const;

    struct Parameter {
        std::string name;
        std::string declaration;  ///< Such as "global const double*".
    };
    std::vector<Parameter> parameters() const;

    /// Puts `prefix` before the names that follow, until the next call or launch.
    Kernel& scope(std::string_view prefix);

    /// For a `global const` pointer.
    Kernel& input(std::string_view argument, const Buffer& buffer);

    /// For a `global` pointer that the kernel may write through.
    Kernel& output(std::string_view argument, Buffer& buffer);

    Kernel& bind(std::string_view argument, std::int32_t value);
    Kernel& bind(std::string_view argument, Real value);

    /// No number is converted silently: use Device::real(), or cast to int32_t.
    template <class T>
    Kernel& bind(std::string_view argument, T value) = delete;

    /// `traffic` is the bytes that the launch must move, for the profile.
    void launch(size_t groups, size_t group_size, double traffic = 0);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// The number of groups that covers `items`.
constexpr size_t groups_for(size_t items, size_t group_size) {
    return (items + group_size - 1) / group_size;
}

}  // namespace hexflux
