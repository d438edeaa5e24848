#include "hexflux/core/cache.hpp"
#include "opencl.hpp"

namespace hexflux {

namespace {

constexpr size_t kLongestLog = 3000;

std::string declaration_of(const cl::Kernel& kernel, cl_uint index) {
    std::string type = kernel.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(index);
    std::erase_if(type, [](char c) { return c == ' ' || c == '\0'; });
    if (!type.ends_with('*')) return type;
    const auto space = kernel.getArgInfo<CL_KERNEL_ARG_ADDRESS_QUALIFIER>(index);
    const bool constant =
        (kernel.getArgInfo<CL_KERNEL_ARG_TYPE_QUALIFIER>(index) & CL_KERNEL_ARG_TYPE_CONST) != 0;
    return fmt::format("{} {}{}",
                       space == CL_KERNEL_ARG_ADDRESS_GLOBAL  ? "global"
                       : space == CL_KERNEL_ARG_ADDRESS_LOCAL ? "local"
                                                              : "constant",
                       constant ? "const " : "", type);
}

// OpenCL reports the kernels' parameters only for a program that was built from source.
std::vector<Program::Compiled::Parameter> parameters_of(cl::Program program) {
    std::vector<cl::Kernel> kernels;
    program.createKernels(&kernels);
    std::vector<Program::Compiled::Parameter> parameters;
    for (const cl::Kernel& kernel : kernels) {
        for (cl_uint i = 0; i < kernel.getInfo<CL_KERNEL_NUM_ARGS>(); ++i)
            parameters.push_back({kernel.getInfo<CL_KERNEL_FUNCTION_NAME>(),
                                  kernel.getArgInfo<CL_KERNEL_ARG_NAME>(i),
                                  declaration_of(kernel, i)});
    }
    return parameters;
}

// An entry has a line for each parameter, a zero byte, and the binary.
std::string entry_of(const Program::Compiled& compiled) {
    std::string entry;
    for (const auto& [kernel, name, declaration] : compiled.parameters)
        entry += fmt::format("{},{},{}\n", kernel, name, declaration);
    const auto binary = compiled.program.getInfo<CL_PROGRAM_BINARIES>().at(0);
    return entry.append(1, '\0').append(binary.begin(), binary.end());
}

std::optional<Program::Compiled> from_entry(Device::Context& context, std::string_view entry,
                                            const std::string& label, const std::string& options) {
    const size_t end = entry.find('\0');
    try {
        Program::Compiled compiled{{context.context,
                                    {context.device},
                                    cl::Program::Binaries{{entry.begin() + end + 1, entry.end()}}},
                                   label};
        compiled.program.build(options.c_str());
        for (const std::string& line : split(entry.substr(0, end), '\n')) {
            if (const Names cells = split(line, ','); cells.size() == 3)
                compiled.parameters.push_back({cells[0], cells[1], cells[2]});
        }
        return compiled;
    } catch (const cl::Error&) {
        return std::nullopt;
    }
}

}  // namespace

Program::Compiled build_with_cache(Device::Context& context, const DeviceInfo& device,
                                   const ProgramSource& source, const std::string& options) {
    CacheEntry entry(fmt::format("program and parameters\n{}\n{}\n{}\n{}\n{}", device.platform,
                                 device.name, device.driver, options, source.text()));
    // Oclgrind's binaries are not cached: they would lose the source lines and its build options.
    const bool keeps_binaries = device.platform != "Oclgrind";
    if (const auto stored = keeps_binaries ? entry.load_or_claim() : std::nullopt) {
        if (auto compiled = from_entry(context, *stored, source.label(), options)) return *compiled;
    }
    // Ranks that compiled the same source at once could race in the driver's own cache.
    entry.claim();
    cl::Program program(context.context, source.text());
    try {
        program.build(options.c_str());
    } catch (const cl::BuildError&) {
        const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(context.device);
        throw DeviceError("{} (driver {}) cannot compile the {} kernels:\n{}", device.name,
                          device.driver, source.label(), trim(log).substr(0, kLongestLog));
    }
    Program::Compiled compiled{program, source.label(), parameters_of(program)};
    if (keeps_binaries) entry.store(entry_of(compiled));
    return compiled;
}

}  // namespace hexflux
