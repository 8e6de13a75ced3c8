/* Runs a workload's twin, written by hand in CUDA, through bare calls of the driver and NVRTC. */
#include "plugins/cuda/vendor.h"
#include "tests/bench/runtime.h"
#include "tests/bench/support.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

/* Each call is looked up before the clock starts. */
typedef struct calls {
/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator. */
#define SHARED_DRIVER(name, cuda, hip, ...) gpu_result (*name)(__VA_ARGS__);
#define SHARED_COMPILER(name, cuda, hip, ...) gpu_result (*name)(__VA_ARGS__);
#include "plugins/common/mirror/api.def"
    /* NOLINTEND(bugprone-macro-parentheses) */
    gpu_result (*context_retain)(gpu_context *, gpu_device);
    gpu_result (*context_push)(gpu_context);
} calls;

typedef struct cuda_run {
    calls api;
    gpu_stream stream;
    gpu_function function;
    unsigned grid[2], block[2];
    gpu_address buffers[MAX_ARGUMENTS];
    void *parameters[MAX_ARGUMENTS];
} cuda_run;

static void check(gpu_result result, const char *step)
{
    if (result != GPU_SUCCESS)
        errx(1, "CUDA gave error %u on %s", result, step);
}

/* The cuda plugin reads the same variables, so both sides have one driver and one compiler. */
static void *open_library(const char *variable, const char *usual_name)
{
    const char *name = getenv(variable);
    void *library = dlopen(name ? name : usual_name, RTLD_NOW);
    if (!library)
        errx(1, "%s (set %s)", dlerror(), variable);
    return library;
}

static void find_calls(calls *api)
{
    void *driver = open_library("WEFT_CUDA_DRIVER", "libcuda.so.1");
    void *compiler = open_library("WEFT_NVRTC", "libnvrtc.so");
#define SHARED_DRIVER(name, cuda, ...) api->name = dlsym(driver, #cuda);
#define SHARED_COMPILER(name, cuda, ...) api->name = dlsym(compiler, #cuda);
#include "plugins/common/mirror/api.def"
    api->context_retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
    api->context_push = dlsym(driver, "cuCtxPushCurrent_v2");
}

/* With NVRTC's default options, as a CUDA programmer would. */
static gpu_function compile(const calls *api, gpu_device device, const char *kernel)
{
    int major, minor;
    check(api->device_attribute(&major, GPU_CHIP_MAJOR, device), "asking for the chip");
    check(api->device_attribute(&minor, GPU_CHIP_MINOR, device), "asking for the chip");
    char *path = format(CUDA_KERNEL_FOLDER "/%s.cu", kernel), *source = read_file(path, NULL);
    char *chip = format("--gpu-architecture=sm_%d%d", major, minor);
    gpu_program program;
    size_t bytes;
    check(api->create(&program, source, path, 0, NULL, NULL), "creating a program");
    check(api->compile(program, 1, (const char *[]){chip}), path);
    check(api->binary_size(program, &bytes), "measuring the binary");
    char *binary = allocate(bytes);
    check(api->binary(program, binary), "reading the binary");

    gpu_module module;
    gpu_function function;
    check(api->module_load(&module, binary), "loading the binary");
    check(api->module_function(&function, module, kernel), "finding the kernel");
    free(binary);
    free(chip);
    free(source);
    free(path);
    return function;
}

/* The copies that take a stream are meant for pinned memory. */
static void *pin(const cuda_run *run, size_t bytes)
{
    void *pinned = NULL;
    check(run->api.pinned_allocate(&pinned, bytes, 0), "pinning memory");
    return pinned;
}

static void *make_parameter(cuda_run *run, const argument *from, gpu_address *buffer)
{
    if (from->kind == ARGUMENT_INT)
        return (void *)&from->integer;
    if (from->kind == ARGUMENT_FLOAT)
        return (void *)&from->real;
    check(run->api.memory_allocate(buffer, from->bytes), "creating a buffer");
    if (from->kind >= ARGUMENT_FLOATS_OUT) {
        check(run->api.set_8(*buffer, 0, from->bytes, run->stream), "clearing a buffer");
    } else {
        void *pinned = pin(run, from->bytes);
        memcpy(pinned, from->data, from->bytes);
        check(run->api.upload(*buffer, pinned, from->bytes, run->stream), "filling a buffer");
    }
    return buffer;
}

static void choose_grid(cuda_run *run, const workload *prepared)
{
    static const unsigned usual_blocks[][2] = {{256, 1}, {32, 8}};
    unsigned dimensions = workload_dimensions(prepared);
    for (unsigned i = 0; i < 2; i++) {
        size_t items = i < dimensions ? prepared->global[i] : 1;
        run->block[i] = prepared->local[i] ? prepared->local[i] : usual_blocks[dimensions > 1][i];
        run->grid[i] = (items + run->block[i] - 1) / run->block[i];
    }
}

static void *prepare(const workload *prepared, const char *source, const char *flag)
{
    (void)source, (void)flag;
    cuda_run *run = allocate(sizeof *run);
    const calls *api = &run->api;
    gpu_device device;
    gpu_context context;
    find_calls(&run->api);
    check(api->initialize(0), "starting");
    check(api->device_get(&device, 0), "finding a GPU");
    check(api->context_retain(&context, device), "creating a context");
    check(api->context_push(context), "entering the context");
    check(api->stream_create(&run->stream, GPU_STREAM_NON_BLOCKING), "creating a stream");
    run->function = compile(api, device, prepared->kernel);
    choose_grid(run, prepared);

    /* A twin declares its shared memory itself. */
    size_t count = 0;
    for (size_t i = 0; prepared->arguments[i].kind; i++)
        if (prepared->arguments[i].kind != ARGUMENT_LOCAL)
            run->parameters[count++] =
                make_parameter(run, &prepared->arguments[i], &run->buffers[i]);
    return run;
}

static void launch(void *state)
{
    cuda_run *run = state;
    check(run->api.launch(run->function, run->grid[0], run->grid[1], 1, run->block[0],
                          run->block[1], 1, 0, run->stream, run->parameters, NULL),
          "launching");
    check(run->api.stream_wait(run->stream), "waiting");
}

static void read_buffer(void *state, size_t index, void *to, size_t bytes)
{
    const cuda_run *run = state;
    void *pinned = pin(run, bytes);
    check(run->api.download(pinned, run->buffers[index], bytes, run->stream), "reading a buffer");
    check(run->api.stream_wait(run->stream), "waiting");
    memcpy(to, pinned, bytes);
}

const runtime cuda_runtime = {prepare, launch, read_buffer};
