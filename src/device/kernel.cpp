#include "hexflux/device/kernel.hpp"

#include <algorithm>
#include <bit>
#include <optional>

#include "opencl.hpp"

namespace hexflux {

namespace {

std::string_view pointer_to(Scalar type, bool constant) {
    constexpr std::array<std::array<std::string_view, 3>, 2> kNames{{
        {"global int*", "global float*", "global double*"},
        {"global const int*", "global const float*", "global const double*"},
    }};
    return kNames[constant ? 1 : 0][static_cast<size_t>(type)];
}

}  // namespace

struct Kernel::State {
    struct Argument : Parameter {
        bool bound = false;
        bool is_constant = false;
        Buffer* written = nullptr;
        // The value last passed to the driver, which need not be passed again.
        std::optional<std::uint64_t> held = {};
    };
    Device& device;
    std::string name;
    std::string label = {};
    cl::Kernel kernel = {};
    std::vector<Argument> parameters = {};
    bool has_run = false;
    bool is_draft = false;
    std::string prefix = {};
    size_t next = 0;  // Arguments are mostly bound in order, so the search for one starts here.

    Argument* find(std::string_view argument) {
        for (size_t i = 0; i < parameters.size(); ++i) {
            if (next >= parameters.size()) next = 0;
            Argument& parameter = parameters[next++];
            const std::string_view whole = parameter.name;
            if (whole.starts_with(prefix) && whole.substr(prefix.size()) == argument)
                return &parameter;
        }
        return nullptr;
    }

    // Makes the error, and clears the bindings so that the kernel is usable if it is caught.
    template <class... Args>
    InternalError misuse(fmt::format_string<Args...> format, Args&&... args) {
        unbind();
        return InternalError("kernel '{}': {}", name,
                             fmt::format(format, std::forward<Args>(args)...));
    }

    void unbind() {
        prefix.clear();
        for (Argument& parameter : parameters) {
            parameter.bound = parameter.is_constant;
            parameter.written = nullptr;
        }
    }

    template <class T>
    Argument& set(std::string_view argument, std::string_view given, const T& value,
                  std::uint64_t identity) {
        if (is_draft)
            return parameters.emplace_back(
                Argument{{prefix + std::string(argument), std::string(given)}});
        Argument* found = find(argument);
        if (found == nullptr) throw misuse("it has no argument '{}{}'", prefix, argument);
        if (found->declaration != given)
            throw misuse("argument '{}' is {}, but was given {}", argument, found->declaration,
                         given);
        if (found->bound) throw misuse("argument '{}' is bound twice", argument);
        if (found->held != identity) {
            while_doing(device.info(), name, [&] {
                kernel.setArg(static_cast<cl_uint>(found - parameters.data()), value);
            });
        }
        found->held = identity;
        found->bound = true;
        return *found;
    }

    Argument& set_buffer(std::string_view argument, const Buffer& buffer, bool constant) {
        if (buffer.memory() == nullptr)
            throw misuse("argument '{}' was given a buffer that was never allocated", argument);
        // A driver spends time on each buffer of a launch, but not on a null pointer.
        static const cl::Buffer none;
        return set(argument, pointer_to(buffer.type(), constant),
                   buffer.size() == 0 ? none : buffer.memory()->usable, buffer.memory()->serial);
    }
};

Kernel::Kernel(Device& device, const Program& program, std::string name)
    : state_(std::make_unique<State>(State{device, name})) {
    if (device.options().dry) return;
    state_->label = fmt::format("{} ({})", name, program.compiled->label);
    while_doing(device.info(), "loading kernel " + name,
                [&] { state_->kernel = cl::Kernel(program.compiled->program, name.c_str()); });
    for (const auto& [kernel, argument, declaration] : program.compiled->parameters) {
        if (kernel == name) state_->parameters.push_back({{argument, declaration}});
    }
    for (const auto& [argument, value] : program.arguments) {
        if (!takes(argument)) continue;
        bind(argument, device.real(value));
        state_->find(argument)->is_constant = true;
    }
}

Kernel::Kernel(Device& device, std::string name)
    : state_(std::make_unique<State>(
          State{.device = device, .name = std::move(name), .is_draft = true})) {}

Kernel::Kernel(Kernel&&) noexcept = default;
Kernel& Kernel::operator=(Kernel&&) noexcept = default;
Kernel::~Kernel() = default;

const std::string& Kernel::name() const {
    return state_->name;
}

bool Kernel::takes(std::string_view argument) const {
    return std::ranges::count(state_->parameters, argument, &State::Argument::name) > 0;
}

std::vector<Kernel::Parameter> Kernel::parameters() const {
    return {state_->parameters.begin(), state_->parameters.end()};
}

Kernel& Kernel::scope(std::string_view prefix) {
    state_->prefix = prefix;
    return *this;
}

Kernel& Kernel::input(std::string_view argument, const Buffer& buffer) {
    state_->set_buffer(argument, buffer, true);
    return *this;
}

Kernel& Kernel::output(std::string_view argument, Buffer& buffer) {
    state_->set_buffer(argument, buffer, false).written = &buffer;
    return *this;
}

Kernel& Kernel::bind(std::string_view argument, std::int32_t value) {
    state_->set(argument, "int", value, std::bit_cast<std::uint32_t>(value));
    return *this;
}

Kernel& Kernel::bind(std::string_view argument, Real value) {
    const auto bits = std::bit_cast<std::uint64_t>(value.value());
    if (value.type() == Scalar::float32) {
        state_->set(argument, "float", static_cast<float>(value.value()), bits);
    } else {
        state_->set(argument, "double", value.value(), bits);
    }
    return *this;
}

void Kernel::launch(size_t groups, size_t group_size, double traffic) {
    Device& device = state_->device;
    Device::Context& context = device.context();
    while_doing(device.info(), state_->label, [&] {
        std::vector<BufferWatch> watches;
        for (const State::Argument& parameter : state_->parameters) {
            if (!parameter.bound)
                throw state_->misuse("argument '{}' is not bound", parameter.name);
            if (device.options().guard && parameter.written != nullptr)
                watches.emplace_back(context, *parameter.written, parameter.name);
        }
        state_->unbind();
        if (groups == 0) return;
        cl::Event event;
        try {
            context.compute.enqueueNDRangeKernel(state_->kernel, cl::NullRange, groups * group_size,
                                                 group_size, nullptr,
                                                 device.options().profile ? &event : nullptr);
        } catch (const cl::Error& error) {
            if (state_->has_run || error.err() != CL_OUT_OF_RESOURCES) throw;
            throw KernelTooLarge(
                "{} (driver {}) has too few resources for {}; try a lower group-size in "
                "[backend-opencl]",
                device.info().name, device.info().driver, state_->label);
        }
        state_->has_run = true;
        if (device.options().profile) context.record(state_->label, traffic, event);
        for (const BufferWatch& watch : watches)
            watch.check(device.info(), state_->label, device.options().check_finite);
    });
}

}  // namespace hexflux
