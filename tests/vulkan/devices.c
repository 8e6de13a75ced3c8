/* What devices are found, how they are described, and the reason when there is none. */
/* First, because its parameters have the names of the fixture's variables. */
#include "plugins/vulkan/device.h"

#include "fixture.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

TestSuite(devices, .timeout = TIMEOUT_SECONDS);

/* Without this, a clean log would prove nothing. Only the stand-in has so low a limit. */
Test(devices, validation_judges_by_the_stand_in)
{
    start(STAND_IN_DISCRETE, "");
    weft_plugin_kernel *kernel = compile(0, 8, "");
    OK(launch(queue, kernel, NULL, (uint32_t[2]){0}, STAND_IN_MAX_GROUPS + 1));
    OK(wait_for(queue));
    plugin->kernel_destroy(device, kernel);
    close_all();
    const char *messages = read_validation_messages();
    cr_assert(strstr(messages, "VUID-vkCmdDispatch-groupCountX"), "%s", messages);
}

static void skip_barrier(void)
{
}

Test(devices, validation_sees_a_missing_barrier)
{
    start(STAND_IN_DISCRETE, "");
    device->vk.CmdPipelineBarrier = (PFN_vkCmdPipelineBarrier)skip_barrier;
    weft_binding buffer = allocate(4);
    OK(plugin->memory_fill(device, queue, &buffer, "1234", 4, &error));
    OK(plugin->memory_fill(device, queue, &buffer, "5678", 4, &error));
    OK(wait_for(queue));
    plugin->memory_free(device, buffer.memory);
    close_all();
    const char *messages = read_validation_messages();
    cr_assert(strstr(messages, "SYNC-HAZARD"), "%s", messages);
}

Test(devices, lavapipe_is_software)
{
    start(STAND_IN_LAVAPIPE, "");
    cr_assert(strstr(description->name, "llvmpipe") && strstr(description->driver, "Mesa"));
    cr_assert(description->is_software && description->kind == WEFT_DEVICE_CPU);
    cr_assert(description->uuid && !description->luid && !description->pci_address);
    cr_assert(description->target->features & WEFT_FEATURE_UNIFIED_MEMORY);
    finish();
    cr_assert(dlopen("libvulkan_lvp.so", RTLD_LAZY | RTLD_NOLOAD), "the driver was unloaded");
}

Test(devices, only_old_lavapipe_has_a_warning)
{
    prepare(STAND_IN_LAVAPIPE, "");
    turn_validation_off();
    stand_in->driver_info = "Mesa 22.3.6 (LLVM 15.0.6)";
    OK(open_driver());
    cr_assert(strstr(description->warning, "65,535 iterations"));
    finish();
    stand_in->kind = STAND_IN_DISCRETE;
    OK(open_driver());
    cr_assert(!description->warning);
    finish();
    stand_in->kind = STAND_IN_LAVAPIPE;
    stand_in->driver_info = "Mesa 26.0.1 (LLVM 21.1.8)";
    OK(open_driver());
    cr_assert(!description->warning);
    finish();
}

Test(devices, discrete_gpu)
{
    start(STAND_IN_DISCRETE, "addresses");
    cr_assert(!description->is_software && description->kind == WEFT_DEVICE_DISCRETE_GPU);
    cr_assert_str_eq(description->pci_address, "0000:c1:1f.2");
    cr_assert(description->memory_bytes == STAND_IN_OWN_BYTES);
    cr_assert(description->max_buffer_bytes == STAND_IN_OWN_BYTES);
    const weft_target *target = description->target;
    cr_assert(!(target->features & WEFT_FEATURE_UNIFIED_MEMORY));
    cr_assert(target->max_group_count[0] == STAND_IN_MAX_GROUPS);
    cr_assert(target->binding_alignment == 256 && target->max_binding_bytes >= 128 << 20);
    finish();
}

Test(devices, integrated_gpu)
{
    start(STAND_IN_INTEGRATED, "");
    cr_assert(!description->is_software && description->kind == WEFT_DEVICE_INTEGRATED_GPU);
    cr_assert(description->memory_bytes == STAND_IN_OWN_BYTES + STAND_IN_SYSTEM_BYTES);
    cr_assert(description->max_buffer_bytes == STAND_IN_SYSTEM_BYTES);
    cr_assert(description->target->features & WEFT_FEATURE_UNIFIED_MEMORY);
    finish();
}

Test(devices, missing_features_are_neither_claimed_nor_enabled)
{
    prepare(STAND_IN_DISCRETE, "");
    stand_in->is_minimal = true;
    open_all();
    cr_assert(description->target->features == WEFT_FEATURE_LONG_INTEGER);
    cr_assert(description->target->traits == (WEFT_TARGET_FOLDS_FLOATS | WEFT_TARGET_IGNORES_NAN));
    plugin->kernel_destroy(device, compile(1, 8, "BUFFER(0)[i] = uint(uint64_t(i) * i >> 32);"));
    OK(wait_for(queue));
    finish();
}

/* The validation layers refuse a shader that uses a feature which was not enabled. */
Test(devices, claimed_features_are_enabled)
{
    start(STAND_IN_LAVAPIPE, "addresses");
    const char *source =
        "#version 450\n"
        "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
        "#extension GL_EXT_shader_atomic_int64 : require\n"
        "#extension GL_EXT_shader_atomic_float : require\n"
        "layout(binding = 0) buffer B { uint64_t l; double d; float f; float16_t h; int16_t s; "
        "int8_t c; };\n"
        "shared float local_f; shared uint64_t local_l;\n"
        "void main() { c *= c; s *= s; h *= h; d *= d;\n"
        "    atomicAdd(f, atomicAdd(local_f, 1)); atomicAdd(l, atomicAdd(local_l, 1ul)); }\n";
    weft_compile_request request = {.size = sizeof request,
                                    .name = "all",
                                    .source = source,
                                    .source_bytes = strlen(source),
                                    .binding_count = 1};
    weft_plugin_kernel *kernel;
    OK(plugin->kernel_compile(device, &request, &kernel, &error));
    plugin->kernel_destroy(device, kernel);
    finish();
}

Test(devices, each_ability_can_be_disabled)
{
    const weft_features halves = WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_MIXED_PRECISION;
    const struct {
        const char *list;
        weft_features features;
        weft_target_traits traits;
    } cases[] = {
        {"addresses", 0, WEFT_TARGET_BUFFER_ADDRESSES},
        {"host-visible", WEFT_FEATURE_UNIFIED_MEMORY, 0},
        {"int8", WEFT_FEATURE_SIGNED_BYTE, WEFT_TARGET_INT8},
        {"int16", halves, WEFT_TARGET_INT16},
        {"float16", halves, 0},
        {" float64, long-atomics,", WEFT_FEATURE_DOUBLE_PRECISION, WEFT_TARGET_LONG_ATOMICS},
        {"float-atomics", WEFT_FEATURE_ATOMIC_OPERATIONS, WEFT_TARGET_FLOAT_ATOMIC_ADD},
    };
    prepare(STAND_IN_LAVAPIPE, "");
    turn_validation_off();
    OK(open_driver());
    weft_target full = *description->target;
    finish();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        setenv("WEFT_VULKAN_DISABLE", cases[i].list, true);
        OK(open_driver());
        cr_assert((description->target->features ^ full.features) == cases[i].features, "%s",
                  cases[i].list);
        cr_assert((description->target->traits ^ full.traits) == cases[i].traits, "%s",
                  cases[i].list);
        finish();
    }
    setenv("WEFT_VULKAN_DISABLE", "int8,address", true);
    FAILS(open_driver(), WEFT_ERROR_ARGUMENT, "'address', which is not one of addresses,");
}

Test(devices, reasons_for_having_none)
{
    prepare(STAND_IN_DISCRETE, "");
    turn_validation_off();
    stand_in->version = VK_API_VERSION_1_1;
    FAILS(open_driver(), WEFT_ERROR_UNSUPPORTED,
          "has Vulkan 1.1, and Weft needs 1.2: update its driver");
    stand_in->version = 0;
    stand_in->lacks_int64 = true;
    FAILS(open_driver(), WEFT_ERROR_UNSUPPORTED, "has no 64-bit integers");

    /* A machine with a GPU that this user may not open has a better reason. */
    setenv("VK_LOADER_DRIVERS_SELECT", "no-such-driver", true);
    cr_assert(open_driver() == WEFT_ERROR_UNSUPPORTED);
    cr_assert(strstr(error.message, "found no driver: install") ||
                  strstr(error.message, "may not open"),
              "%s", error.message);
    finish();
}
