/* From source to a checked unit. */
#include "compiler/compiler.h"

#include "compiler/passes/passes.h"

typedef struct build_job {
    arena *memory;
    const front_request *request;
    compiler_unit *unit;
} build_job;

size_t compiler_parameter_values(const weft_parameter *parameter)
{
    bool is_numbers = parameter->kind == WEFT_ARG_VALUE && parameter->type != WEFT_TYPE_BYTES;
    return is_numbers ? parameter->lanes : 1;
}

weft_features compiler_emulated_features(const weft_target *target)
{
    const weft_features possible = WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_COOPERATIVE_GROUPS |
                                   WEFT_FEATURE_DYNAMIC_PARALLELISM |
                                   WEFT_FEATURE_ATOMIC_OPERATIONS | WEFT_FEATURE_BFLOAT16 |
                                   WEFT_FEATURE_SIGNED_BYTE | WEFT_FEATURE_MIXED_PRECISION;
    /* Every dialect has atomics on 32-bit integers, so a float add can always be a loop. */
    bool adds_floats = target->traits & WEFT_TARGET_FLOAT_ATOMIC_ADD;
    return (possible & ~target->features) | (adds_floats ? 0 : WEFT_FEATURE_ATOMIC_OPERATIONS);
}

static void describe_kernel(const ir_module *module, compiler_kernel *kernel)
{
    front_kernel *signature = &kernel->signature;
    kernel->features = signature->features;
    for (unsigned bit = 0; bit < COUNT_OF(kernel->feature_places); bit++) {
        ir_location at = signature->feature_locations[bit];
        if (kernel->features >> bit & 1)
            kernel->feature_places[bit] = arena_format(
                module->memory, "%s:%u:%u", module->files.items[at.file], at.line, at.column);
    }
    if (!signature->function)
        return;

    pass_summary summary = pass_summarize(signature->function);
    kernel->sees_group = summary.sees_group;
    kernel->dimensions = summary.dimensions;
    kernel->local_memory_bytes = summary.local_bytes;
    kernel->private_memory_bytes = summary.private_bytes;
    const weft_access *access = summary.access;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        weft_parameter *parameter = &signature->parameters[i];
        parameter->access = parameter->kind == WEFT_ARG_VALUE ? WEFT_ACCESS_READ : *access;
        access += compiler_parameter_values(parameter);
    }
}

static void build(void *data)
{
    const build_job *job = data;
    compiler_unit *unit = job->unit;
    front_result front = {0};
    front_compile(job->memory, job->request, &front);
    if (front.relaxed_math)
        unit->optimizations |= WEFT_OPT_MATH_OPTIMIZATION;
    if (front.no_optimization)
        unit->optimizations = WEFT_OPT_NONE;
    pass_prepare(front.module, unit->optimizations);

    compiler_kernel *kernels = ARENA_ARRAY(job->memory, compiler_kernel, front.kernel_count);
    for (size_t i = 0; i < front.kernel_count; i++) {
        kernels[i].signature = front.kernels[i];
        describe_kernel(front.module, &kernels[i]);
    }
    unit->module = front.module;
    unit->kernels = kernels;
    unit->kernel_count = front.kernel_count;
    unit->warnings = front.warnings;
}

weft_status compiler_build(arena *memory, const front_request *request,
                           weft_optimizations optimizations, compiler_unit *unit)
{
    *unit = (compiler_unit){.optimizations = optimizations};
    return arena_run(memory, build, &(build_job){memory, request, unit});
}
