/* Points the plugin at the stand-ins, and makes things through the public API. */
#include "tests/cuda/fixture.h"

#include <dlfcn.h>
#include <ftw.h>
#include <stdlib.h>

weft_context *context;
driver_controls *driver;

static char folder[] = "/tmp/weft-" PLUGIN "-XXXXXX";

void *find_symbol(const char *path, const char *symbol)
{
    void *library = dlopen(path, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    return dlsym(library, symbol);
}

compiler_controls *compiler(void)
{
    return find_symbol(STAND_IN_COMPILER, "stand_in_compiler");
}

const char *scratch(const char *name)
{
    static char path[256];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void end_context(void)
{
    weft_context_destroy(context);
    context = NULL;
    cr_assert(driver->retained[0] == 0 && driver->retained[1] == 0);
    void (*restart)(void) = find_symbol(STAND_IN_DRIVER, "stand_in_restart");
    restart();
}

void new_context(void)
{
    end_context();
    weft_context_options options = {.size = sizeof options, .cache_dir = scratch("cache")};
    OK(weft_context_create(&options, &context));
}

void set_up(void)
{
    if (system("command -v c++ >/dev/null") != 0)
        cr_skip_test("there is no C++ compiler to build kernels with (Debian: g++)");
    cr_assert(mkdtemp(folder));
    setenv(DRIVER_VARIABLE, STAND_IN_DRIVER, 1);
    setenv(COMPILER_VARIABLE, STAND_IN_COMPILER, 1);
    setenv("WEFT_CUBLAS", STAND_IN_DRIVER, 1);
    unsetenv("CUDA_VISIBLE_DEVICES");
    unsetenv("HIP_VISIBLE_DEVICES");
    unsetenv("ROCR_VISIBLE_DEVICES");
    unsetenv("GPU_DEVICE_ORDINAL");
    /* A device that is not found starts every driver, and the others only take time here. */
    setenv("VK_ICD_FILENAMES", folder, 1);
    setenv("VK_DRIVER_FILES", folder, 1);
    setenv("OCL_ICD_VENDORS", folder, 1);
    driver = find_symbol(STAND_IN_DRIVER, "stand_in_driver");
    new_context();
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void tear_down(void)
{
    weft_context_destroy(context);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const weft_device *find_device(const char *selector)
{
    const weft_device *device = NULL;
    OK(weft_context_find_device(context, selector, &device));
    return device;
}

weft_queue *make_queue(const char *selector)
{
    weft_queue *queue = NULL;
    OK(weft_queue_create(context, selector, &queue));
    return queue;
}

weft_buffer *make_buffer(const void *contents, size_t bytes)
{
    weft_buffer *buffer = NULL;
    OK(weft_buffer_create(context, bytes, &buffer));
    if (contents)
        OK(weft_buffer_write(buffer, 0, contents, bytes));
    return buffer;
}

weft_status prepare_increment(weft_queue *queue, weft_buffer *buffer, uint32_t local,
                              weft_launch **launch)
{
    weft_program *program = NULL;
    const weft_kernel *kernel = NULL;
    OK(weft_program_create(context,
                           "kernel void increment(global int *x) { x[get_global_id(0)] += 1; }",
                           NULL, &program));
    OK(weft_program_find_kernel(program, NULL, &kernel));
    weft_range range = weft_range_1d(weft_buffer_size(buffer) / sizeof(int));
    range.local[0] = local;
    weft_arg argument = weft_arg_buffer(buffer);
    return weft_launch_create(queue, kernel, &range, &argument, 1, launch);
}

void increment(weft_queue *queue, weft_buffer *buffer)
{
    weft_launch *launch = NULL;
    OK(prepare_increment(queue, buffer, 0, &launch));
    OK(weft_launch_submit(launch, NULL));
}

const weft_launch_info *describe_increment(const char *selector)
{
    weft_launch *launch = NULL;
    const weft_launch_info *info = NULL;
    OK(prepare_increment(make_queue(selector), make_buffer(NULL, 4096), 64, &launch));
    OK(weft_launch_describe(launch, &info));
    return info;
}

void expect_unavailable(const char *cause, const char *advice)
{
    const weft_device *device = NULL;
    new_context();
    FAILS(weft_context_find_device(context, PLUGIN, &device), WEFT_ERROR_NOT_FOUND,
          "its plugin is unavailable");
    CONTAINS(weft_error_message(), cause);
    CONTAINS(weft_error_message(), advice);
    find_device("reference");
}

void expect_one_compilation(const char *selector)
{
    new_context();
    cr_assert_not(describe_increment(selector)->is_cached);
    int compilations = compiler()->compilations;
    new_context();
    cr_assert(describe_increment(selector)->is_cached);
    cr_assert_eq(compiler()->compilations, compilations);
}

void expect_fault(gpu_result fault, weft_status status, const char *words)
{
    new_context();
    weft_launch *launch = NULL;
    OK(prepare_increment(make_queue(PLUGIN ":0"), make_buffer(NULL, 4), 0, &launch));
    driver->kernel_fault = fault;
    FAILS(weft_launch_run(launch), status, words);
    FAILS(weft_launch_run(launch), WEFT_ERROR_DEVICE, "the process must restart");
    OK(prepare_increment(make_queue(PLUGIN ":1"), make_buffer(NULL, 4), 0, &launch));
    OK(weft_launch_run(launch));
}

const weft_plugin *open_plugin(weft_plugin_driver **opened)
{
    static const weft_plugin_host host;
    const weft_plugin *(*entry)(uint32_t) =
        find_symbol(TEST_BUILD_DIR "/plugins/" PLUGIN "/.libs/" PLUGIN ".so", "weft_plugin_entry");
    const weft_plugin *slots = entry(WEFT_PLUGIN_ABI);
    weft_plugin_error error;
    uint32_t count = 0;
    cr_assert_eq(slots->driver_open(&host, opened, &count, &error), WEFT_OK, "%s", error.message);
    return slots;
}
