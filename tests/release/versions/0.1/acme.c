/* A whole Weft backend for Linux, to copy as the start of your own.
 *
 * The Acme accelerator is played by this machine: its toolchain is `cc`, its one core is the
 * calling thread, and its memory is the heap. Weft does all that concerns OpenCL C, and hands over
 * plain C in which one call runs one work-group. */
#define _GNU_SOURCE 1
#include <weft/plugin.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define OUT_OF_MEMORY(error) weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory")
#define TEMPORARY_FILE "/tmp/acme-XXXXXX"

enum { MAX_BINDINGS = 64, ALIGNMENT = 128 };

/* All state hangs from the driver, since each of a process's contexts opens one of its own. */
struct weft_plugin_driver {
    weft_device_description description;
    char compiler_version[256];
};

struct weft_plugin_kernel {
    void *library;
    void (*run_group)(void *const *bindings, const void *constants, const uint32_t group[3],
                      void *scratch);
    uint32_t binding_count;
    size_t scratch_bytes, binary_bytes;
    char binary[]; /* The library's file, for kernel_save. */
};

/* Weft writes code for this description, and emulates what it can of the features left out. */
static const weft_target target = {
    .size = sizeof target,
    .dialect = WEFT_DIALECT_C,
    .features = WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER,
    .traits = WEFT_TARGET_INT8 | WEFT_TARGET_INT16 | WEFT_TARGET_LONG_ATOMICS |
              WEFT_TARGET_FUSED_FMA | WEFT_TARGET_EXACT_DIVISION | WEFT_TARGET_SUBNORMALS,
    .max_group_items = 256,
    .max_group_size = {256, 256, 256},
    .max_group_count = {1 << 20, 1 << 20, 1 << 20},
    .preferred_group_items = 64,
    .local_memory_bytes = 64 << 10,
    .private_memory_bytes = 64 << 10,
    .max_bindings = MAX_BINDINGS,
    .max_constant_bytes = 8 << 10,
};

/* ---- The toolchain ---- */

/* Leaves in `output` the start of all that `cc` prints. No user's text is in the arguments. */
static bool run_compiler(const char *arguments, char *output, size_t output_bytes)
{
    char command[256];
    (void)snprintf(command, sizeof command, "cc %s 2>&1", arguments);
    FILE *printed = popen(command, "re");
    output[printed ? fread(output, 1, output_bytes - 1, printed) : 0] = '\0';
    return printed && pclose(printed) == 0;
}

/* Fills in the name's XXXXXX. */
static weft_status create_file(char *path, const void *data, size_t bytes, weft_plugin_error *error)
{
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot create %s: %m", path);
    bool is_whole = write(file, data, bytes) == (ssize_t)bytes;
    close(file);
    return is_whole ? WEFT_OK : weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot fill %s", path);
}

/* ---- The driver and its device ---- */

static weft_status driver_open(const weft_plugin_host *host, weft_plugin_driver **driver,
                               uint32_t *device_count, weft_plugin_error *error)
{
    (void)host;
    char version[sizeof(*driver)->compiler_version];
    if (!run_compiler("--version", version, sizeof version))
        return weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, "install a C compiler: %s", version);
    weft_plugin_driver *made = calloc(1, sizeof *made);
    if (!made)
        return OUT_OF_MEMORY(error);
    memcpy(made->compiler_version, version, strcspn(version, "\n"));
    uint64_t memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    made->description = (weft_device_description){
        .size = sizeof made->description,
        .name = "Acme accelerator",
        .driver = made->compiler_version, /* So another compiler does not get this one's cache. */
        .kind = WEFT_DEVICE_ACCELERATOR,
        .is_software = true, /* Leave this out for hardware, and "auto" and "rank" will take it. */
        .compute_units = 1,
        .memory_bytes = memory_bytes,
        .max_buffer_bytes = memory_bytes / 4,
        .target = &target,
    };
    *driver = made;
    *device_count = 1;
    return WEFT_OK;
}

static void driver_close(weft_plugin_driver *driver)
{
    free(driver);
}

static const weft_device_description *device_describe(weft_plugin_driver *driver, uint32_t index)
{
    (void)index;
    return &driver->description;
}

/* Whatever is slow to start, or keeps hardware awake, belongs here and not in driver_open. */
static weft_status device_open(weft_plugin_driver *driver, uint32_t index,
                               weft_plugin_device **device, weft_plugin_error *error)
{
    (void)index, (void)error;
    *device = (weft_plugin_device *)driver; /* A handle is any pointer that you like. */
    return WEFT_OK;
}

static void device_close(weft_plugin_device *device)
{
    (void)device;
}

/* ---- Memory. Weft decides what moves when, and builds copies and fills from these four. ---- */

static char *address_of(const weft_binding *binding)
{
    return (char *)binding->memory + binding->offset;
}

static weft_status memory_allocate(weft_plugin_device *device, uint64_t bytes,
                                   weft_plugin_memory **memory, weft_plugin_error *error)
{
    (void)device;
    void *block;
    if (posix_memalign(&block, ALIGNMENT, bytes))
        return OUT_OF_MEMORY(error);
    *memory = block;
    return WEFT_OK;
}

static void memory_free(weft_plugin_device *device, weft_plugin_memory *memory)
{
    (void)device;
    free(memory);
}

static weft_status memory_write(weft_plugin_device *device, const weft_binding *to,
                                const void *from, weft_plugin_error *error)
{
    (void)device, (void)error;
    memcpy(address_of(to), from, to->bytes);
    return WEFT_OK;
}

static weft_status memory_read(weft_plugin_device *device, const weft_binding *from, void *to,
                               weft_plugin_error *error)
{
    (void)device, (void)error;
    memcpy(to, address_of(from), from->bytes);
    return WEFT_OK;
}

/* ---- Kernels ---- */

static void kernel_destroy(weft_plugin_device *device, weft_plugin_kernel *kernel)
{
    (void)device;
    if (kernel->library)
        dlclose(kernel->library);
    free(kernel);
}

/* Makes a kernel of a shared library, and copies what dispatch will need from the request. */
static weft_status open_library(const char *path, const weft_compile_request *request,
                                weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "cannot open %s: %m", path);
    off_t bytes = lseek(file, 0, SEEK_END);
    weft_plugin_kernel *made = calloc(1, sizeof *made + bytes);
    bool is_read = made && pread(file, made->binary, bytes, 0) == bytes;
    close(file);
    if (!made)
        return OUT_OF_MEMORY(error);
    made->library = is_read ? dlopen(path, RTLD_NOW) : NULL;
    *(void **)&made->run_group = made->library ? dlsym(made->library, request->entry) : NULL;
    if (!made->run_group) {
        weft_plugin_fail(error, WEFT_ERROR_DEVICE, "%s", is_read ? dlerror() : "a read failed");
        kernel_destroy(NULL, made);
        return WEFT_ERROR_DEVICE;
    }
    made->binding_count = request->binding_count;
    made->scratch_bytes = request->scratch_bytes;
    made->binary_bytes = bytes;
    *kernel = made;
    return WEFT_OK;
}

static weft_status kernel_compile(weft_plugin_device *device, const weft_compile_request *request,
                                  weft_plugin_kernel **kernel, weft_plugin_error *error)
{
    (void)device;
    char source[] = TEMPORARY_FILE, library[] = TEMPORARY_FILE, arguments[128];
    weft_status status = create_file(source, request->source, request->source_bytes, error);
    if (status == WEFT_OK)
        status = create_file(library, "", 0, error);
    (void)snprintf(arguments, sizeof arguments, "-std=c11 -O2 -w -shared -fPIC -xc %s -o %s -lm",
                   source, library);
    if (status == WEFT_OK)
        status = run_compiler(arguments, error->message, sizeof error->message)
                     ? open_library(library, request, kernel, error)
                     : WEFT_ERROR_DEVICE;
    unlink(source);
    unlink(library);
    return status;
}

/* Weft keeps these bytes in its cache, and gives them to kernel_load in a later process. */
static weft_status kernel_save(weft_plugin_device *device, weft_plugin_kernel *kernel,
                               const void **binary, size_t *bytes, weft_plugin_error *error)
{
    (void)device, (void)error;
    *binary = kernel->binary;
    *bytes = kernel->binary_bytes;
    return WEFT_OK;
}

static weft_status kernel_load(weft_plugin_device *device, const weft_compile_request *request,
                               const void *binary, size_t bytes, weft_plugin_kernel **kernel,
                               weft_plugin_error *error)
{
    (void)device;
    char path[] = TEMPORARY_FILE;
    weft_status status = create_file(path, binary, bytes, error);
    if (status == WEFT_OK)
        status = open_library(path, request, kernel, error);
    unlink(path);
    return status;
}

/* ---- Dispatch. With no queue slots it may block, and Weft supplies the thread for that. ---- */

static weft_status dispatch(weft_plugin_device *device, weft_plugin_queue *queue,
                            const weft_dispatch *work, weft_plugin_error *error)
{
    (void)device, (void)queue;
    void *bindings[MAX_BINDINGS], *scratch;
    for (uint32_t i = 0; i < work->kernel->binding_count; i++)
        bindings[i] = address_of(&work->bindings[i]);
    if (posix_memalign(&scratch, ALIGNMENT, work->kernel->scratch_bytes))
        return OUT_OF_MEMORY(error);
    fenv_t saved; /* The application may round otherwise, or flush subnormals. */
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    for (uint32_t z = 0; z < work->group_count[2]; z++)
        for (uint32_t y = 0; y < work->group_count[1]; y++)
            for (uint32_t x = 0; x < work->group_count[0]; x++)
                work->kernel->run_group(bindings, work->constants, (uint32_t[]){x, y, z}, scratch);
    fesetenv(&saved);
    free(scratch);
    return WEFT_OK;
}

/* ---- Sensors. weftd reads them in a process that runs no kernels, so ask the system. ---- */

static weft_status device_sense(weft_plugin_driver *driver, uint32_t index, weft_sensor_sink *sink,
                                weft_plugin_error *error)
{
    (void)driver, (void)index;
    struct sysinfo system;
    if (sysinfo(&system) != 0)
        return weft_plugin_fail(error, WEFT_ERROR_DEVICE, "sysinfo fails: %m");
    double total = (double)system.totalram * system.mem_unit;
    double spare = (double)system.freeram * system.mem_unit;
    sink->known(sink, WEFT_SENSOR_MEMORY_TOTAL, total, "sysinfo");
    sink->known(sink, WEFT_SENSOR_MEMORY_USED, total - spare, "sysinfo");
    /* A reason, and never a made-up 0. */
    sink->unknown(sink, WEFT_SENSOR_TEMPERATURE, "this model has no thermometer");
    return WEFT_OK;
}

/* ---- The one exported function ---- */

const weft_plugin *weft_plugin_entry(uint32_t abi)
{
    static const weft_plugin plugin = {
        .size = sizeof plugin,
        .abi = WEFT_PLUGIN_ABI,
        .name = "acme",
        .backend = WEFT_BACKEND_OTHER,
        .driver_open = driver_open,
        .driver_close = driver_close,
        .device_describe = device_describe,
        .device_open = device_open,
        .device_close = device_close,
        .kernel_compile = kernel_compile,
        .kernel_destroy = kernel_destroy,
        .dispatch = dispatch,
        .kernel_save = kernel_save,
        .kernel_load = kernel_load,
        .memory_allocate = memory_allocate,
        .memory_free = memory_free,
        .memory_write = memory_write,
        .memory_read = memory_read,
        .device_sense = device_sense,
    };
    (void)abi; /* It has only the one table to offer. */
    return &plugin;
}
