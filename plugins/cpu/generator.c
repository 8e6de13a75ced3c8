/* Describes, finds and calls the code generator. */
#include "generator.h"

#include "forks.h"

#include "compiler/ir/ir.h"
#include "platform/text.h"

#include <string.h>

enum {
    MAX_GROUP_ITEMS = 4096,
    /* Generated code may step a whole vector past a box's end, in 32-bit signed arithmetic. */
    MAX_GROUPS = INT32_MAX - 4096
};

/* Half and bfloat16 are worked out in float, and a float atomic add is a loop. */
static const weft_target common_target = {
    .size = sizeof common_target,
    .dialect = WEFT_DIALECT_IR,
    .features = WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER |
                WEFT_FEATURE_UNIFIED_MEMORY | WEFT_FEATURE_SIGNED_BYTE,
    .max_group_items = MAX_GROUP_ITEMS,
    .max_group_size = {MAX_GROUP_ITEMS, MAX_GROUP_ITEMS, MAX_GROUP_ITEMS},
    .max_group_count = {MAX_GROUPS, MAX_GROUPS, MAX_GROUPS},
    .preferred_group_items = 256,
    .merges_groups = true,
    .local_memory_bytes = 1 << 20,
    .private_memory_bytes = 1 << 20,
    .max_bindings = CPU_MAX_BINDINGS,
    .max_constant_bytes = 64 << 10,
    .traits = WEFT_TARGET_INT8 | WEFT_TARGET_INT16 | WEFT_TARGET_LONG_ATOMICS |
              WEFT_TARGET_FUSED_FMA | WEFT_TARGET_EXACT_DIVISION | WEFT_TARGET_SUBNORMALS,
};

weft_target cpu_target(cpu_isa isa)
{
    weft_target target = common_target;
    target.vector_bytes = cpu_vector_bytes(isa);
    target.vector_registers = cpu_vector_registers(isa);
    return target;
}

weft_status cpu_check_build(const weft_plugin_host *host, weft_plugin_error *error)
{
    if (strcmp(host->build_id, ir_build_id) == 0)
        return WEFT_OK;
    return weft_plugin_fail(error, WEFT_ERROR_DEVICE,
                            "the plugin is from build %s of Weft and the library from build "
                            "%s: install both from one build",
                            ir_build_id, host->build_id);
}

char *cpu_generator_path(const weft_plugin_host *host)
{
    return platform_format("%.*s" CPU_GENERATOR_FILE, (int)platform_folder_length(host->path),
                           host->path);
}

static weft_status load_and_generate(const char *path, const weft_compile_request *request,
                                     cpu_isa isa, void **image, size_t *bytes,
                                     weft_plugin_error *error)
{
    const char *cause = NULL;
    cpu_generate_function *generate =
        (cpu_generate_function *)platform_load_symbol(path, CPU_GENERATE, &cause);
    if (!generate)
        return weft_plugin_fail(
            error, WEFT_ERROR_UNSUPPORTED,
            "compiling needs the cpu plugin's code generator (%s): " CPU_GENERATOR_ADVICE, cause);
    return generate(ir_build_id, request, isa, image, bytes, error);
}

weft_status cpu_generate(const char *path, const weft_compile_request *request, cpu_isa isa,
                         void **image, size_t *bytes, weft_plugin_error *error)
{
    if (!cpu_delay_forks())
        return cpu_out_of_memory(error);
    weft_status status = load_and_generate(path, request, isa, image, bytes, error);
    cpu_allow_forks();
    return status;
}
