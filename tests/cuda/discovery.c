/* Finding the driver, the devices and NVRTC, and the reasons when one is missing. */
#include "plugins/cuda/vendor.h"
#include "tests/cuda/fixture.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

CUDA_SUITE(discovery);

Test(discovery, no_driver)
{
    setenv("WEFT_CUDA_DRIVER", scratch("libcuda.so.1"), 1);
    expect_unavailable("there is no NVIDIA driver", "install NVIDIA's driver");
    setenv("WEFT_CUDA_DRIVER", STAND_IN_COMPILER, 1);
    expect_unavailable("lacks cuDriverGetVersion", "install NVIDIA's driver");
}

Test(discovery, old_driver)
{
    driver->version = 11020;
    expect_unavailable("is for CUDA 11.2, which is too old", "release 470 or newer");
}

Test(discovery, no_device)
{
    driver->device_count = 0;
    expect_unavailable("found no GPU", "/dev/nvidia");
    setenv("CUDA_VISIBLE_DEVICES", "7", 1);
    expect_unavailable("found no GPU", "CUDA_VISIBLE_DEVICES=7");
}

Test(discovery, driver_does_not_start)
{
    static const struct {
        gpu_result result;
        const char *cause, *advice;
    } cases[] = {
        {GPU_STUB_LIBRARY, "stub and not a driver", "install NVIDIA's driver"},
        {GPU_DRIVER_MISMATCH, "CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", "reboot"},
        {GPU_SYSTEM_NOT_READY, "CUDA_ERROR_SYSTEM_NOT_READY", "fabric manager"},
        {GPU_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY", "ulimit -v"},
        {GPU_NOT_INITIALIZED, "CUDA_ERROR_NOT_INITIALIZED", "forked"},
        {GPU_UNKNOWN, "CUDA_ERROR_UNKNOWN", "nvidia-uvm"},
        {12345, "cannot start the NVIDIA driver", "driver error 12345"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        driver->error = (injection){"cuInit", 1, cases[i].result, NULL};
        expect_unavailable(cases[i].cause, cases[i].advice);
    }
}

Test(discovery, no_nvrtc)
{
    driver->version = 12040;
    setenv("WEFT_NVRTC", scratch("libnvrtc.so.12"), 1);
    expect_unavailable("there is no NVRTC", "install libnvrtc from CUDA 12");
}

/* Files that are not libraries will do, because the search loads none. */
Test(discovery, nvrtc_suits_both_the_driver_and_the_chip)
{
    unsetenv("WEFT_NVRTC");
    unsetenv("LD_LIBRARY_PATH");
    setenv("CUDA_HOME", scratch(""), 1);
    mkdir(scratch("lib64"), 0700);
    const char *names[] = {"lib64/libnvrtc.so.11.2", "lib64/libnvrtc.so.12.4.127",
                           "lib64/libnvrtc.so.13", "lib64/libnvrtc.so.14"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        cr_assert_eq(mknod(scratch(names[i]), S_IFREG | 0600, 0), 0);
    cr_assert_eq(symlink("libnvrtc.so.12.4.127", scratch("lib64/libnvrtc.so.12")), 0);

    driver->chips[1] = 70;
    cr_assert_str_eq(find_device("cuda:0")->driver, "CUDA 13.0, sm_90, libnvrtc.so.13 of 0 bytes");
    CONTAINS(find_device("cuda:1")->driver, "sm_70, libnvrtc.so.12.4.127");
    weft_launch *launch = NULL;
    FAILS(prepare_increment(make_queue("cuda"), make_buffer(NULL, 4), 0, &launch),
          WEFT_ERROR_UNSUPPORTED, "NVRTC does not load");
    driver->version = 11080;
    new_context();
    CONTAINS(find_device("cuda:0")->driver, "libnvrtc.so.11.2");
}

Test(discovery, a_gpu_without_an_nvrtc_keeps_its_number)
{
    unsetenv("WEFT_NVRTC");
    setenv("LD_LIBRARY_PATH", scratch(""), 1);
    cr_assert_eq(mknod(scratch("libnvrtc.so.13"), S_IFREG | 0600, 0), 0);
    driver->chips[0] = 35;
    if (strstr(find_device("cuda:0")->driver, "libnvrtc"))
        cr_skip_test("an NVRTC for sm_35 is installed");
    CONTAINS(find_device("cuda:0")->warning, "install libnvrtc from CUDA 11");
    weft_queue *queue = NULL;
    FAILS(weft_queue_create(context, "cuda:0", &queue), WEFT_ERROR_UNSUPPORTED, "no NVRTC");
    make_queue("cuda:1");
}

Test(discovery, chosen_nvrtc_is_too_new)
{
    weft_launch *launch = NULL;
    driver->version = 12080;
    driver->chips[1] = 61;
    FAILS(prepare_increment(make_queue("cuda:0"), make_buffer(NULL, 4), 0, &launch),
          WEFT_ERROR_UNSUPPORTED, "too new for this driver: install NVRTC from CUDA 12");
    FAILS(prepare_increment(make_queue("cuda:1"), make_buffer(NULL, 4), 0, &launch),
          WEFT_ERROR_UNSUPPORTED, "too new for this GPU: install NVRTC from CUDA 12");
}

Test(discovery, devices_are_read_without_a_context_or_nvrtc)
{
    const weft_device *first = find_device("cuda:0");
    const weft_device *second = find_device("cuda:1");
    cr_assert(driver->retained[0] == 0 && driver->retained[1] == 0);
    cr_assert_null(dlopen(STAND_IN_COMPILER, RTLD_NOW | RTLD_NOLOAD));

    cr_assert_str_eq(second->name, "Stand-in GPU 1");
    cr_assert(first->backend == WEFT_BACKEND_CUDA && first->kind == WEFT_DEVICE_DISCRETE_GPU);
    cr_assert(first->memory_bytes == STAND_IN_MEMORY_BYTES && first->compute_units == 2);
    cr_assert(first->max_group_items == 1024 && first->max_group_size[2] == 64);
    cr_assert_eq(first->local_memory_bytes, 48 << 10);
    cr_assert(first->features & ~first->emulated_features & WEFT_FEATURE_FLOAT16);
    cr_assert(second->features & WEFT_FEATURE_UNIFIED_MEMORY);
    cr_assert_str_empty(first->warning);
    CONTAINS(second->warning, "drives a display");

    make_queue("cuda:1");
    cr_assert(driver->retained[0] == 0 && driver->retained[1] == 1);
}

Test(discovery, identity_is_given_where_the_driver_has_it)
{
    weft_plugin_driver *opened = NULL;
    driver->error = (injection){"cuDeviceGetPCIBusId", 1, GPU_NOT_SUPPORTED, NULL};
    const weft_plugin *slots = open_plugin(&opened);
    cr_assert_null(slots->device_describe(opened, 0)->pci_address);
    cr_assert_str_eq(slots->device_describe(opened, 1)->pci_address, "ffff:ac:00.0");
    cr_assert_eq(slots->device_describe(opened, 1)->uuid[15], 0x11);
    slots->driver_close(opened);
}

Test(discovery, cache_is_keyed_on_driver_chip_and_nvrtc)
{
    expect_one_compilation("cuda");
    driver->version = 13010;
    expect_one_compilation("cuda");
    driver->chips[0] = 100;
    expect_one_compilation("cuda");

    /* Nothing needs to be compiled, so nothing notices that this is no NVRTC. */
    struct stat facts;
    cr_assert_eq(stat(STAND_IN_COMPILER, &facts), 0);
    const char *other = scratch("nvrtc.so");
    cr_assert(mknod(other, S_IFREG | 0600, 0) == 0 && truncate(other, facts.st_size) == 0);
    setenv("WEFT_NVRTC", other, 1);
    new_context();
    cr_assert(describe_increment("cuda")->is_cached);

    cr_assert_eq(truncate(scratch("nvrtc.so"), facts.st_size + 1), 0);
    new_context();
    weft_launch *launch = NULL;
    FAILS(prepare_increment(make_queue("cuda"), make_buffer(NULL, 4096), 64, &launch),
          WEFT_ERROR_UNSUPPORTED, "NVRTC does not load");
}

Test(discovery, ptx_only_for_a_chip_that_nvrtc_does_not_know)
{
    *compiler() = (compiler_controls){.major = 11, .minor = 4, .newest_chip = 86};
    CONTAINS(describe_increment("cuda:0")->explanation, "PTX that the driver compiled for sm_90");
    CONTAINS(describe_increment("cuda:1")->explanation, "a cubin for sm_75");
}
