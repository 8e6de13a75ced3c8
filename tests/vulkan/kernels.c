/* Compiling, saving and dispatching, in each way that arguments can travel. */
#include "fixture.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

TestSuite(kernels, .timeout = TIMEOUT_SECONDS);

/* Adds the last constant and every other buffer into the first, from offsets inside them. */
static void check_sum(uint32_t binding_count, uint32_t constant_bytes, const char *explanation)
{
    enum { ITEMS = 128, BYTES = ITEMS * 4, SKIP = 256 };
    char body[8192];
    uint32_t last = constant_bytes / 4 - 1;
    int length = sprintf(body, "BUFFER(0)[i] += constants[%u]", last);
    for (uint32_t n = 1; n < binding_count; n++)
        length += sprintf(body + length, " + BUFFER(%u)[i]", n);
    (void)sprintf(body + length, ";");
    weft_plugin_kernel *kernel = compile(binding_count, constant_bytes, body);
    cr_assert(strstr(plugin->kernel_explain(device, kernel), explanation), "%s",
              plugin->kernel_explain(device, kernel));

    weft_binding bindings[256];
    uint32_t words[ITEMS];
    for (uint32_t n = 0; n < binding_count; n++) {
        bindings[n] = part_of(allocate(SKIP + BYTES), SKIP, BYTES);
        for (uint32_t i = 0; i < ITEMS; i++)
            words[i] = i * n;
        OK(plugin->memory_write(device, &bindings[n], words, &error));
    }
    /* Enough launches to fill a batch in every respect. */
    enum { LAUNCHES = 70 };
    uint32_t *constants = calloc(1, constant_bytes);
    for (constants[last] = 0; constants[last] < LAUNCHES; constants[last]++)
        OK(launch(queue, kernel, bindings, constants, ITEMS / 64));
    free(constants);
    OK(wait_for(queue));
    OK(plugin->memory_read(device, &bindings[0], words, &error));
    for (uint32_t i = 0; i < ITEMS; i++)
        cr_assert(words[i] == LAUNCHES * (i * binding_count * (binding_count - 1) / 2) +
                                  LAUNCHES * (LAUNCHES - 1) / 2);
    for (uint32_t n = 0; n < binding_count; n++)
        plugin->memory_free(device, bindings[n].memory);
    plugin->kernel_destroy(device, kernel);
}

Test(kernels, buffers_by_address)
{
    start(STAND_IN_LAVAPIPE, "");
    const weft_target *target = description->target;
    check_sum(3, target->max_push_constant_bytes - 24, "address; 128 bytes of constants pushed");
    check_sum(3, target->max_push_constant_bytes - 16, "in a buffer");
    check_sum(40, target->max_constant_bytes, "in a buffer");
    finish();
}

Test(kernels, buffers_by_descriptor)
{
    start(STAND_IN_DISCRETE, "addresses");
    const weft_target *target = description->target;
    check_sum(3, target->max_push_constant_bytes, "descriptor; 128 bytes of constants pushed");
    check_sum(3, target->max_push_constant_bytes + 8, "in a buffer");
    check_sum(target->max_bindings, target->max_constant_bytes, "in a buffer");
    finish();
}

Test(kernels, without_push_constants)
{
    start(STAND_IN_INTEGRATED, "push-constants");
    check_sum(2, 8, "in a buffer");
    finish();
}

Test(kernels, empty_and_odd_bindings)
{
    start(STAND_IN_DISCRETE, "addresses");
    weft_plugin_kernel *kernel = compile(
        2, 8, "if (i == 0) BUFFER(0)[1] |= 0x4200; if (constants[0] > 0) BUFFER(1)[i] = 0;");
    weft_binding odd = allocate(6), other = allocate(1);
    OK(plugin->memory_write(device, &odd, "hello", &error));
    weft_binding bindings[] = {odd, part_of(other, 0, 0)};
    OK(launch(queue, kernel, bindings, (uint32_t[2]){0}, 1));
    OK(wait_for(queue));
    char text[6];
    OK(plugin->memory_read(device, &odd, text, &error));
    cr_assert(memcmp(text, "helloB", 6) == 0);
    plugin->memory_free(device, odd.memory);
    plugin->memory_free(device, other.memory);
    plugin->kernel_destroy(device, kernel);
    finish();
}

Test(kernels, bad_source_is_an_internal_error)
{
    start(STAND_IN_LAVAPIPE, "");
    shader written;
    write_shader(&written, 1, 8, "missing = 1;");
    weft_plugin_kernel *kernel;
    FAILS(plugin->kernel_compile(device, &written.request, &kernel, &error), WEFT_ERROR_INTERNAL,
          "'missing' : undeclared");
    finish();
}

static size_t save(const shader *written, unsigned char *copy, size_t capacity)
{
    weft_plugin_kernel *kernel;
    const void *binary;
    size_t bytes;
    OK(plugin->kernel_compile(device, &written->request, &kernel, &error));
    OK(plugin->kernel_save(device, kernel, &binary, &bytes, &error));
    cr_assert(bytes <= capacity);
    memcpy(copy, binary, bytes);
    plugin->kernel_destroy(device, kernel);
    return bytes;
}

Test(kernels, saved_kernel_runs_in_another_instance)
{
    start(STAND_IN_LAVAPIPE, "");
    shader written;
    write_shader(&written, 1, 8, STEP_BODY);
    unsigned char binary[64 << 10];
    size_t bytes = save(&written, binary + 1, sizeof binary - 1);
    cr_assert(stand_in->initial_cache_bytes == 0);
    finish();

    start(STAND_IN_LAVAPIPE, "");
    weft_plugin_kernel *kernel;
    OK(plugin->kernel_load(device, &written.request, binary + 1, bytes, &kernel, &error));
    cr_assert(stand_in->initial_cache_bytes >= sizeof(VkPipelineCacheHeaderVersionOne));
    weft_binding buffer = allocate(256);
    uint32_t expected = 5, words[64];
    OK(plugin->memory_fill(device, queue, &buffer, &expected, sizeof expected, &error));
    OK(launch_step(queue, kernel, buffer, 7, &expected));
    OK(wait_for(queue));
    OK(plugin->memory_read(device, &buffer, words, &error));
    cr_assert(words[63] == 22);
    plugin->memory_free(device, buffer.memory);
    plugin->kernel_destroy(device, kernel);
    finish();
}

Test(kernels, damaged_or_foreign_saved_kernel_is_refused)
{
    start(STAND_IN_LAVAPIPE, "");
    shader written, other;
    write_shader(&written, 1, 8, STEP_BODY);
    write_shader(&other, 1, 8, "BUFFER(0)[i] = 1;");
    unsigned char binary[64 << 10];
    size_t bytes = save(&written, binary, sizeof binary);
    weft_plugin_kernel *kernel;
    for (size_t i = 0; i < bytes; i++) {
        cr_assert(plugin->kernel_load(device, &written.request, binary, i, &kernel, &error) !=
                  WEFT_OK);
        binary[i] ^= 0x80;
        cr_assert(plugin->kernel_load(device, &written.request, binary, bytes, &kernel, &error) !=
                  WEFT_OK);
        binary[i] ^= 0x80;
    }
    FAILS(plugin->kernel_load(device, &other.request, binary, bytes, &kernel, &error),
          WEFT_ERROR_ARGUMENT, "another kernel");
    finish();

    start(STAND_IN_LAVAPIPE, "float-controls");
    FAILS(plugin->kernel_load(device, &written.request, binary, bytes, &kernel, &error),
          WEFT_ERROR_ARGUMENT, "another kernel");
    finish();
}

/* The widths for which the latest shader module has a mode. */
static uint32_t widths_with(SpvExecutionMode mode)
{
    uint32_t widths = 0;
    for (const uint32_t *word = stand_in->code + 5; *word; word += *word >> SpvWordCountShift)
        if ((*word & SpvOpCodeMask) == SpvOpExecutionMode && word[2] == mode)
            widths |= word[3];
    return widths;
}

Test(kernels, float_controls_follow_the_device)
{
    prepare(STAND_IN_DISCRETE, "");
    stand_in->has_float_controls = true;
    open_all();
    cr_assert(description->target->traits & WEFT_TARGET_SUBNORMALS);
    plugin->kernel_destroy(device, compile(1, 8, STEP_BODY));
    cr_assert(widths_with(SpvExecutionModeSignedZeroInfNanPreserve) == (16 | 32 | 64));
    cr_assert(widths_with(SpvExecutionModeRoundingModeRTE) == (16 | 32 | 64));
    cr_assert(widths_with(SpvExecutionModeDenormPreserve) == 32);
    finish();

    start(STAND_IN_DISCRETE, "float-controls");
    cr_assert(!(description->target->traits & WEFT_TARGET_SUBNORMALS));
    plugin->kernel_destroy(device, compile(1, 8, STEP_BODY));
    cr_assert(widths_with(SpvExecutionModeSignedZeroInfNanPreserve) == 0);
    finish();
}
