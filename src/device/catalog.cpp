#include "hexflux/device/catalog.hpp"

#include "opencl.hpp"

namespace hexflux {

namespace {

// Some drivers pad their strings.
std::string tidy(const std::string& text) {
    return std::string(trim(text.substr(0, text.find('\0'))));
}

DeviceInfo describe_device(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    cl_bool unified = CL_FALSE;
    device.getInfo(CL_DEVICE_HOST_UNIFIED_MEMORY, &unified);
    constexpr cl_device_info kComputeCapabilityMajor = 0x4000;  // Of cl_nv_device_attribute_query.
    cl_uint capability = 0;
    if (device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_nv_compiler_options") != std::string::npos)
        device.getInfo(kComputeCapabilityMajor, &capability);
    return {
        .name = tidy(device.getInfo<CL_DEVICE_NAME>()),
        .vendor = tidy(device.getInfo<CL_DEVICE_VENDOR>()),
        .driver = tidy(device.getInfo<CL_DRIVER_VERSION>()),
        .type = (type & CL_DEVICE_TYPE_GPU) != 0   ? DeviceType::gpu
                : (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceType::cpu
                                                   : DeviceType::accelerator,
        .has_double =
            device.getInfo<CL_DEVICE_EXTENSIONS>().find("cl_khr_fp64") != std::string::npos,
        .has_unified_memory = unified != CL_FALSE,
        .memory = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>(),
        .largest_buffer = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>(),
        .local_memory = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>(),
        .largest_group =
            static_cast<int>(std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(),
                                      device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0])),
        .compute_units = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()),
        .vector_bytes = static_cast<int>(4 * device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>()),
        .compute_capability = static_cast<int>(capability),
        .handle = device(),
    };
}

}  // namespace

std::string describe(const cl::Error& error) {
    static const std::map<int, std::string_view> meanings{
        {CL_DEVICE_NOT_FOUND, "no device found"},
        {CL_DEVICE_NOT_AVAILABLE, "the device is in use or unavailable"},
        {CL_COMPILER_NOT_AVAILABLE, "the driver has no compiler"},
        {CL_MEM_OBJECT_ALLOCATION_FAILURE, "the device is out of memory; is another job using it?"},
        {CL_OUT_OF_RESOURCES, "the device is out of resources, or a kernel faulted"},
        {CL_OUT_OF_HOST_MEMORY, "the host is out of memory"},
        {CL_INVALID_WORK_GROUP_SIZE,
         "the work-group is too large; lower max-group-size in [backend-opencl]"},
        {CL_INVALID_BUFFER_SIZE, "the buffer is too large"},
    };
    const auto meaning = meanings.find(error.err());
    return fmt::format("{} returned {}{}", error.what(), error.err(),
                       meaning == meanings.end() ? "" : fmt::format(" ({})", meaning->second));
}

std::string_view name_of(DeviceType type) {
    return std::array{"gpu", "accelerator", "cpu"}[static_cast<size_t>(type)];
}

DeviceCatalog list_devices() {
    DeviceCatalog catalog;
    std::vector<cl::Platform> platforms;
    try {
        cl::Platform::get(&platforms);
    } catch (const cl::Error&) {
        return catalog;  // This is how the ICD loader reports that there are no platforms.
    }
    for (int index = 0; index < std::ssize(platforms); ++index) {
        std::string name = "unnamed";
        try {
            name = tidy(platforms[index].getInfo<CL_PLATFORM_NAME>());
            std::vector<cl::Device> devices;
            platforms[index].getDevices(CL_DEVICE_TYPE_ALL, &devices);
            if (devices.empty())
                catalog.problems.push_back(
                    fmt::format("platform {} ({}) has no device", index, name));
            for (const cl::Device& device : devices) {
                DeviceInfo info = describe_device(device);
                info.index = static_cast<int>(catalog.devices.size());
                info.platform_index = index;
                info.platform = name;
                catalog.devices.push_back(info);
            }
        } catch (const cl::Error& error) {
            catalog.problems.push_back(
                fmt::format("platform {} ({}) is broken: {}", index, name, describe(error)));
        }
    }
    return catalog;
}

}  // namespace hexflux
