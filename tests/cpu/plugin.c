/* The cpu plugin's slots, called as the runtime calls them, with no code generator installed. */
#include "compiler/ir/ir.h"
#include "image.h"
#include "plugins/cpu/processor.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const weft_plugin *plugin;
static weft_plugin_host host;
static weft_plugin_driver *driver;
static weft_plugin_error error;

static void set_up(void)
{
    unsetenv("WEFT_CPU_ISA");
    plugin = weft_plugin_entry(WEFT_PLUGIN_ABI);
    host = (weft_plugin_host){
        .size = sizeof host, .path = TEST_BUILD_DIR "/tests/cpu/cpu.so", .build_id = ir_build_id};
}

static void tear_down(void)
{
    if (driver)
        plugin->driver_close(driver);
}

TestSuite(plugin, .init = set_up, .fini = tear_down);

static weft_status open_driver(void)
{
    tear_down();
    driver = NULL;
    uint32_t count;
    return plugin->driver_open(&host, &driver, &count, &error);
}

static const weft_device_description *describe(void)
{
    cr_assert_eq(open_driver(), WEFT_OK, "%s", error.message);
    return plugin->device_describe(driver, 0);
}

Test(plugin, threads_follow_affinity_unless_the_user_chooses)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    cr_assert_eq(describe()->compute_units, 1);
    host.threads = 5;
    cr_assert_eq(describe()->compute_units, 5);
    host.threads = UINT32_MAX;
    cr_assert_eq(open_driver(), WEFT_ERROR_UNSUPPORTED);
}

Test(plugin, refuses_a_runtime_of_another_build)
{
    host.build_id = "0.0.0-other";
    cr_assert_eq(open_driver(), WEFT_ERROR_DEVICE);
    cr_assert(strstr(error.message, "0.0.0-other") && strstr(error.message, ir_build_id));
}

Test(plugin, the_instruction_set_can_be_overridden_and_is_in_the_driver_string)
{
    for (cpu_isa isa = CPU_ISA_SSE4; isa <= CPU_ISA_NEON; isa++) {
        setenv("WEFT_CPU_ISA", cpu_isa_name(isa), 1);
        if (cpu_supported_isas() & 1U << isa)
            cr_assert(strstr(describe()->driver, cpu_isa_name(isa)));
        else
            cr_assert(open_driver() == WEFT_ERROR_UNSUPPORTED && strstr(error.message, "lacks"));
    }
    setenv("WEFT_CPU_ISA", "mmx", 1);
    cr_assert(open_driver() == WEFT_ERROR_UNSUPPORTED && strstr(error.message, "'mmx'"));
}

Test(plugin, the_default_instruction_set_is_the_best)
{
    cpu_isa isa;
    cr_assert_eq(cpu_choose_isa(1 << CPU_ISA_SSE4 | 1 << CPU_ISA_AVX2, "", &isa, &error), WEFT_OK);
    cr_assert_eq(isa, CPU_ISA_AVX2);
    cr_assert_eq(cpu_choose_isa(0, NULL, &isa, &error), WEFT_ERROR_UNSUPPORTED);
#if defined(__x86_64__)
    cr_assert_eq(!(cpu_supported_isas() & 1 << CPU_ISA_AVX2), !__builtin_cpu_supports("avx2"));
    cr_assert_eq(!(cpu_supported_isas() & 1 << CPU_ISA_AVX512),
                 !__builtin_cpu_supports("avx512vl"));
#endif
}

#if defined(__x86_64__)
Test(plugin, vectors_that_the_system_does_not_save_are_not_used)
{
    enum { SAVES_XMM = 0x03, SAVES_YMM = 0x07 };
    cr_assert_eq(cpu_isas_with_state(0), 1 << CPU_ISA_SSE4);
    cr_assert_eq(cpu_isas_with_state(SAVES_XMM), 1 << CPU_ISA_SSE4);
    cr_assert_eq(cpu_isas_with_state(SAVES_YMM), cpu_supported_isas() & ~(1U << CPU_ISA_AVX512));
}
#endif

Test(plugin, without_the_generator_only_saved_kernels_run)
{
    host.threads = 2;
    cr_assert(strstr(describe()->warning, "cpu/llvm.so"));
    weft_plugin_device *device;
    cr_assert_eq(plugin->device_open(driver, 0, &device, &error), WEFT_OK);
    weft_compile_request request = {.size = sizeof request, .name = "k", .binding_count = 1};
    weft_plugin_kernel *kernel;
    cr_assert_eq(plugin->kernel_compile(device, &request, &kernel, &error), WEFT_ERROR_UNSUPPORTED);
    cr_assert(strstr(error.message, "tests/cpu/cpu/llvm.so") && strstr(error.message, "LLVM 19"));

    test_image image = test_image_read("optimised");
    cr_assert_neq(plugin->kernel_load(device, &request, image.bytes, 99, &kernel, &error), WEFT_OK);
    cr_assert_eq(plugin->kernel_load(device, &request, image.bytes, image.size, &kernel, &error),
                 WEFT_OK);
    const void *saved;
    size_t saved_bytes;
    cr_assert_eq(plugin->kernel_save(device, kernel, &saved, &saved_bytes, &error), WEFT_OK);
    cr_assert(saved_bytes == image.size && memcmp(saved, image.bytes, image.size) == 0);
    free(image.bytes);
    cr_assert_str_eq(plugin->kernel_explain(device, kernel), "a test image; up to 2 threads");

    test_image_output outputs[2] = {0};
    weft_binding second = {(weft_plugin_memory *)outputs, sizeof *outputs, sizeof *outputs};
    weft_dispatch work = {sizeof work, kernel, &second, &(uint32_t){1}, {40, 3, 2}, {0}};
    cr_assert_eq(plugin->dispatch(device, NULL, &work, &error), WEFT_OK);
    test_image_check(&outputs[1]);
    cr_assert_arr_eq(outputs[1].box.end, work.group_count, sizeof work.group_count);
    plugin->kernel_destroy(device, kernel);
    plugin->device_close(device);
}
