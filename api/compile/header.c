/* NAME.h. Its functions are inline, so NAME.c needs none of the types that an application may
 * define for itself. */
#include "api/compile/files.h"
#include "api/compile/types.h"

#include <string.h>

/* Headers from different versions of Weft meet in one program, so this text never changes its
 * meaning. */
static const char common_part[] =
    "#ifndef WEFT_DEFINES_generated\n"
    "#define WEFT_DEFINES_generated\n"
    "#ifdef __cplusplus\n"
    "#define WEFT_ALIGNED(bytes) alignas(bytes)\n"
    "#define WEFT_ASSERT static_assert\n"
    "#else\n"
    "#define WEFT_ALIGNED(bytes) _Alignas(bytes)\n"
    "#define WEFT_ASSERT _Static_assert\n"
    "#endif\n"
    "#ifdef __GNUC__\n"
    "#define WEFT_ANONYMOUS __extension__\n"
    "#define WEFT_INLINE static inline __attribute__((unused, warn_unused_result))\n"
    "#else\n"
    "#define WEFT_ANONYMOUS\n"
    "#define WEFT_INLINE static inline\n"
    "#endif\n"
    "#define WEFT_ASSERT_SIZE(type, bytes) \\\n"
    "    WEFT_ASSERT(sizeof(type) == bytes, \"kernels take \" #type \" to have \" #bytes \" "
    "bytes\")\n"
    "#define WEFT_ASSERT_FIELD(type, field, offset, bytes) \\\n"
    "    WEFT_ASSERT(offsetof(type, field) == offset && sizeof(((type *)0)->field) == bytes, \\\n"
    "                \"kernels take \" #type \".\" #field \" to be \" #bytes \" bytes at \" "
    "#offset)\n"
    "\n"
    "/* A buffer of one type of element. Counts are of elements. */\n"
    "#define WEFT_BYTES_OF(count, type) \\\n"
    "    (count > SIZE_MAX / sizeof(type) ? SIZE_MAX : count * sizeof(type))\n"
    "#define WEFT_DEFINE_BUFFER(name, type) \\\n"
    "    typedef struct name { \\\n"
    "        weft_buffer *buffer; \\\n"
    "    } name; \\\n"
    "    WEFT_INLINE weft_status name##_create(weft_context *context, size_t count, \\\n"
    "                                          name *made) \\\n"
    "    { \\\n"
    "        return weft_buffer_create(context, WEFT_BYTES_OF(count, type), &made->buffer); \\\n"
    "    } \\\n"
    "    WEFT_INLINE weft_status name##_wrap(weft_context *context, type *memory, \\\n"
    "                                        size_t count, name *made) \\\n"
    "    { \\\n"
    "        return weft_buffer_wrap(context, memory, WEFT_BYTES_OF(count, type), \\\n"
    "                                &made->buffer); \\\n"
    "    }\n"
    "\n"
    "/* The size of a local pointer's memory. */\n"
    "typedef struct weft_local {\n"
    "    size_t bytes;\n"
    "} weft_local;\n"
    "#endif\n\n";

static void print_program(generated *out, const char *p, const weft_bundle *bundle)
{
    uint64_t mark = bundle_mark(bundle);
    generated_print(out,
                    "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                    "extern const void *const " BUNDLE_SYMBOL ";\n"
                    "#ifdef __cplusplus\n}\n#endif\n\n",
                    p, mark);
    generated_print(
        out, "typedef struct %s_program {\n    weft_program *program;\n} %s_program;\n\n", p, p);
    generated_print(out,
                    "/* The program lasts until it or its context is destroyed. */\n"
                    "WEFT_INLINE weft_status %s_load(weft_context *context, %s_program *made)\n{\n"
                    "    return weft_program_unbundle(context, " BUNDLE_SYMBOL ", %zu,\n"
                    "                                 &made->program);\n}\n\n",
                    p, p, p, mark, bundle->bytes);
}

static void print_argument(generated *out, const weft_parameter *parameter)
{
    if (parameter->kind == WEFT_ARG_VALUE)
        generated_print(out, "weft_arg_value(%s, &%s_, %zu)", host_type_constant(parameter->type),
                        parameter->name, parameter->bytes);
    else if (parameter->kind == WEFT_ARG_LOCAL)
        generated_print(out, "weft_arg_local(%s_.bytes)", parameter->name);
    else
        generated_print(out, "weft_arg_buffer(%s_%s)", parameter->name,
                        host_type_is_typed_buffer(parameter) ? ".buffer" : "");
}

typedef struct verb {
    const char *name, *function, *result;
} verb;

/* A parameter's name gets a '_', so that it is no keyword, macro, or name of the function's own. */
static void print_function(generated *out, host_types *types, const weft_kernel *kernel,
                           const verb *does)
{
    generated_print(out,
                    "WEFT_INLINE weft_status %s_%s_%s(\n"
                    "    %s_program program, weft_queue *queue, const weft_range *range,\n",
                    types->prefix, does->name, kernel->name, types->prefix);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const char *type = host_type_of(types, kernel->parameters[i]);
        generated_print(out, "    %s%s%s_,\n", type, strchr(type, '*') ? "" : " ",
                        kernel->parameters[i]->name);
    }
    generated_print(out, "    weft_%s **%s)\n{\n", does->result, does->result);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        generated_print(out, "%s        ", i ? "" : "    const weft_arg args[] = {\n");
        print_argument(out, kernel->parameters[i]);
        generated_print(out, ",\n%s", i + 1 < kernel->parameter_count ? "" : "    };\n");
    }
    generated_print(
        out,
        "    const weft_kernel *found;\n"
        "    weft_status status = weft_program_find_kernel(program.program, \"%s\", &found);\n"
        "    if (status == WEFT_OK)\n"
        "        return %s(queue, found, range, %s, %zu, %s);\n"
        "    if (%s)\n        *%s = NULL;\n"
        "    return status;\n}\n\n",
        kernel->name, does->function, kernel->parameter_count ? "args" : "NULL",
        kernel->parameter_count, does->result, does->result, does->result);
}

static void print_kernel(generated *out, host_types *types, const weft_kernel *kernel)
{
    generated_print(out, "/* kernel void %s(", kernel->name);
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const char *type = kernel->parameters[i]->type_name;
        generated_print(out, "%s%s%s%s", i ? ", " : "", type,
                        type[strlen(type) - 1] == '*' ? "" : " ", kernel->parameters[i]->name);
    }
    generated_print(out, ") */\n");
    print_function(out, types, kernel, &(verb){"launch", "weft_queue_launch", "event"});
    print_function(out, types, kernel, &(verb){"prepare", "weft_launch_create", "launch"});
}

void generate_header(generated *out, const char *prefix, const weft_bundle *bundle,
                     const weft_kernel *const *kernels, size_t kernel_count)
{
    generated_print(out,
                    "/* Written by `weft compile`. Do not edit.\n *\n"
                    " * %s_launch_KERNEL() queues a launch, and %s_prepare_KERNEL() makes one to\n"
                    " * run many times. To use your own definition of a struct, define\n"
                    " * WEFT_OWN_%s_STRUCT as its type before this header. */\n"
                    "#ifndef WEFT_GENERATED_%s\n#define WEFT_GENERATED_%s\n\n"
                    "#include <weft/weft.h>\n\n%s",
                    prefix, prefix, prefix, prefix, prefix, common_part);
    print_program(out, prefix, bundle);
    generated functions = {0};
    host_types types = {.out = out, .prefix = prefix};
    host_types_reserve(&types, "program", "");
    host_types_reserve(&types, "load", "");
    for (size_t i = 0; i < kernel_count; i++) {
        host_types_reserve(&types, "launch_", kernels[i]->name);
        host_types_reserve(&types, "prepare_", kernels[i]->name);
    }
    for (size_t i = 0; i < kernel_count; i++)
        if (!*kernels[i]->refusal)
            print_kernel(&functions, &types, kernels[i]);
    host_types_free(&types);
    generated_take(out, &functions);
    generated_print(out, "#endif\n");
}
