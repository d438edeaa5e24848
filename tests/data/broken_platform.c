/* An OpenCL driver whose platform loads, and then fails when asked for its devices. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_icd.h>
#include <string.h>

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void* value,
                         size_t* length) {
    const char* text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : name == CL_PLATFORM_VERSION  ? "OpenCL 1.2"
                                                      : "Faulty";
    if (length) *length = strlen(text) + 1;
    if (value) strncpy(value, text, size);
    return CL_SUCCESS;
}

static cl_int fail(cl_platform_id platform, cl_device_type type, cl_uint room,
                   cl_device_id* devices, cl_uint* count) {
    return CL_OUT_OF_HOST_MEMORY;
}

static cl_icd_dispatch table = {.clGetPlatformInfo = clGetPlatformInfo, .clGetDeviceIDs = fail};
static cl_icd_dispatch* platform = &table;

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    if (count) *count = 1;
    if (platforms) platforms[0] = (cl_platform_id)&platform;
    return CL_SUCCESS;
}

void* clGetExtensionFunctionAddress(const char* name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void*)clIcdGetPlatformIDsKHR
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void*)clGetPlatformInfo
                                                       : NULL;
}
