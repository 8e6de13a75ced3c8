/* The plugin's slots, against the stand-in driver and against none. */
#include <weft/plugin.h>

#include <criterion/criterion.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const weft_plugin *slots;
static weft_plugin_driver *driver;
static weft_plugin_error error;
static uint32_t device_count;
static char logged[4096];

static void keep_log(void *user, weft_log_level level, const char *message)
{
    (void)user;
    (void)level;
    size_t length = strlen(logged);
    (void)snprintf(logged + length, sizeof logged - length, "%s\n", message);
}

static weft_status open_driver(void)
{
    static const weft_plugin_host host = {.size = sizeof host, .log = keep_log};
    return slots->driver_open(&host, &driver, &device_count, &error);
}

static void set_up(void)
{
    setenv("OCL_ICD_VENDORS", TEST_BUILD_DIR "/tests/opencl/.libs/stand_in.so", 1);
    unsetenv("OCL_ICD_FILENAMES");
    void *library = dlopen(TEST_BUILD_DIR "/plugins/opencl/.libs/opencl.so", RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    __typeof__(weft_plugin_entry) *entry = dlsym(library, "weft_plugin_entry");
    slots = entry(WEFT_PLUGIN_ABI);
}

static void tear_down(void)
{
    if (driver)
        slots->driver_close(driver);
}

TestSuite(drivers, .init = set_up, .fini = tear_down);

#define EXPECT_IN(text, part) cr_expect_not_null(strstr(text, part), "%s", text)

Test(drivers, no_platform_says_what_to_install)
{
    setenv("OCL_ICD_VENDORS", TEST_SOURCE_DIR "/tests/opencl", 1);
    cr_assert_eq(open_driver(), WEFT_ERROR_UNSUPPORTED);
    EXPECT_IN(error.message, "no platform: install");
}

Test(drivers, a_broken_platform_is_the_reason_if_it_is_alone)
{
    setenv("STAND_IN_BROKEN", "1", 1);
    cr_assert_eq(open_driver(), WEFT_ERROR_UNSUPPORTED);
    EXPECT_IN(error.message, "'Broken', listing the devices failed with CL_OUT_OF_RESOURCES");
}

Test(drivers, what_cannot_be_used_hides_nothing)
{
    cr_assert_eq(open_driver(), WEFT_OK, "%s", error.message);
    cr_assert_eq(device_count, 1);
    cr_expect_str_eq(slots->device_describe(driver, 0)->name, "New GPU");
    EXPECT_IN(logged, "'Broken'");
    EXPECT_IN(logged, "'Old GPU' is older than OpenCL 1.2");
}

Test(drivers, a_description_is_read_from_the_device)
{
    cr_assert_eq(open_driver(), WEFT_OK, "%s", error.message);
    const weft_device_description *gpu = slots->device_describe(driver, 0);
    cr_expect(gpu->kind == WEFT_DEVICE_DISCRETE_GPU && !gpu->is_software);
    cr_expect_eq(gpu->vendor_id, 0x1002);
    cr_expect_str_eq(gpu->pci_address, "0001:ab:02.3");
    cr_expect_arr_eq(gpu->uuid, "0123456789abcdef", 16);
    cr_expect_null(gpu->luid);
    cr_expect_eq(gpu->target->features, WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION |
                                            WEFT_FEATURE_LONG_INTEGER |
                                            WEFT_FEATURE_ATOMIC_OPERATIONS);
    cr_expect_eq(gpu->target->traits,
                 WEFT_TARGET_INT8 | WEFT_TARGET_INT16 | WEFT_TARGET_SUBNORMALS);
    cr_expect_arr_eq(gpu->target->max_group_size, ((uint32_t[]){1024, 512, 64}), 12);
}

/* Compiles and dispatches in groups of 64. */
static weft_status run(const char *source, uint32_t binding_count)
{
    weft_plugin_device *device = NULL;
    weft_plugin_queue *queue = NULL;
    weft_plugin_kernel *kernel = NULL;
    cr_assert(open_driver() == WEFT_OK &&
                  slots->device_open(driver, 0, &device, &error) == WEFT_OK &&
                  slots->queue_create(device, &queue, &error) == WEFT_OK,
              "%s", error.message);
    weft_compile_request request = {.source = source,
                                    .entry = "entry",
                                    .group_size = {64, 1, 1},
                                    .binding_count = binding_count,
                                    .constant_bytes = 8};
    weft_status status = slots->kernel_compile(device, &request, &kernel, &error);
    if (status == WEFT_OK) {
        weft_dispatch work = {.kernel = kernel, .constants = "1234567", .group_count = {1, 1, 1}};
        status = slots->dispatch(device, queue, &work, &error);
        slots->kernel_destroy(device, kernel);
    }
    slots->queue_destroy(device, queue);
    slots->device_close(device);
    return status;
}

Test(drivers, a_failed_build_gives_the_log)
{
    cr_expect_eq(run("unbuildable", 0), WEFT_ERROR_DEVICE);
    EXPECT_IN(error.message, "CL_BUILD_PROGRAM_FAILURE (-11):\nline 1: out of registers");
}

Test(drivers, a_kernel_with_a_smaller_limit_on_groups_names_it)
{
    cr_expect_eq(run("", 0), WEFT_ERROR_UNSUPPORTED);
    EXPECT_IN(error.message, "at most 32 work-items, not 64");
}

Test(drivers, pointers_and_constants_share_one_limit)
{
    cr_expect_eq(run("", 128), WEFT_ERROR_UNSUPPORTED);
    EXPECT_IN(error.message, "take 1032 bytes, but the device allows 1024");
}
