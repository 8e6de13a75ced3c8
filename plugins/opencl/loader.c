/* Opens the ICD loader when the driver starts, so that the plugin loads on a machine without one,
 * and puts its errors into words. */
#include "plugins/opencl/opencl.h"

#include "platform/libraries.h"
#include "plugins/common/clash.h"

static const char loader_name[] =
    PLATFORM_PICK("libOpenCL.so.1", "libOpenCL.1.dylib", "OpenCL.dll");

/* The library is never closed: drivers keep threads, and run code at exit. */
weft_status opencl_load(opencl_api *api, weft_plugin_error *error)
{
    weft_status status = clash_check_opencl(error);
    if (status != WEFT_OK)
        return status;
    const char *cause = NULL;
    void *library = platform_load(loader_name, &cause);
    if (!library)
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                "the OpenCL loader did not open (%s): install it (Debian: "
                                "ocl-icd-libopencl1) and your device's OpenCL driver",
                                cause);
#define ENTRY(name) {#name, offsetof(opencl_api, name)},
    static const struct {
        const char *name;
        size_t place;
    } functions[] = {OPENCL_FUNCTIONS(ENTRY)};
#undef ENTRY
    for (size_t i = 0; i < sizeof functions / sizeof functions[0]; i++) {
        if (!platform_resolve(library, functions[i].name, (char *)api + functions[i].place))
            return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED,
                                    "%s has no %s: install a loader for OpenCL 1.2 or newer",
                                    loader_name, functions[i].name);
    }
    if (platform_resolve(library, "clSVMFree", &api->clSVMFree))
        platform_resolve(library, "clSVMAlloc", &api->clSVMAlloc);
    return WEFT_OK;
}

#define NAMED(code)                                                                                \
    {                                                                                              \
        code, #code                                                                                \
    }

/* Those that a call with correct arguments can meet. */
static const struct {
    cl_int code;
    const char *name;
} error_names[] = {
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
};

weft_status opencl_check(cl_int code, const char *action, weft_plugin_error *error)
{
    if (code == CL_SUCCESS)
        return WEFT_OK;
    const char *name = "OpenCL error";
    for (size_t i = 0; i < sizeof error_names / sizeof error_names[0]; i++) {
        if (error_names[i].code == code)
            name = error_names[i].name;
    }
    bool is_memory = code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY;
    return weft_plugin_fail(error, is_memory ? WEFT_ERROR_MEMORY : WEFT_ERROR_DEVICE,
                            "%s failed with %s (%d)", action, name, code);
}
