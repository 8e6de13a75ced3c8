/* From source to a checked unit. */
#include "compiler/compiler.h"

#include "compiler/lower.h"
#include "compiler/passes/passes.h"

#include <string.h>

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
    return (possible & ~target->features) | (adds_floats ? 0 : WEFT_FEATURE_ATOMIC_OPERATIONS) |
           (lower_splits_long_integers(target) ? WEFT_FEATURE_LONG_INTEGER : 0);
}

ir_type compiler_parameter_space(const compiler_kernel *kernel, size_t index)
{
    const front_kernel *signature = &kernel->signature;
    if (!signature->function)
        return kernel->spaces[index];
    size_t place = 0;
    for (size_t i = 0; i < index; i++)
        place += compiler_parameter_values(&signature->parameters[i]);
    return signature->function->body->parameters.items[place]->type;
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

/* What the child of a hand_over does to the pointer, as far as is known by now. */
static weft_access access_of_receiver(const front_result *front, const ir_node *handover)
{
    const char *child = front->sites[ir_operand(handover, 2)->bits].child;
    for (size_t i = 0; child && i < front->kernel_count; i++)
        if (strcmp(front->kernels[i].name, child) == 0)
            return front->kernels[i].parameters[ir_operand(handover, 3)->bits].access;
    return WEFT_ACCESS_NONE;
}

static bool update_handovers(const front_result *front, ir_function *kernel,
                             const ir_nodes *handovers)
{
    bool changed = false;
    for (size_t i = 0; i < handovers->count; i++) {
        ir_node *handover = handovers->items[i];
        weft_access access = access_of_receiver(front, handover);
        changed |= access != ir_operand(handover, 1)->bits;
        handover->operands.items[1] = ir_constant(kernel, IR_I32, access);
    }
    return changed;
}

static unsigned resolve_handovers(arena *memory, const front_kernel *signature)
{
    uint32_t *numbers = ARENA_ARRAY(memory, uint32_t, signature->function->body->parameters.count);
    for (size_t i = 0, value = 0; i < signature->parameter_count; i++) {
        numbers[value] = (uint32_t)i;
        value += compiler_parameter_values(&signature->parameters[i]);
    }
    return pass_resolve_handovers(signature->function, numbers);
}

/* A parent does to a buffer whatever its children do. Kernels may launch each other, so this goes
 * round until nothing is added. */
static void follow_handovers(const front_result *front, compiler_kernel *kernels)
{
    arena *memory = front->module->memory;
    ir_nodes *handovers = ARENA_ARRAY(memory, ir_nodes, front->kernel_count);
    for (size_t i = 0; i < front->kernel_count; i++)
        if (kernels[i].signature.function)
            handovers[i] = pass_find_handovers(kernels[i].signature.function);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = 0; i < front->kernel_count; i++) {
            if (update_handovers(front, kernels[i].signature.function, &handovers[i])) {
                describe_kernel(front->module, &kernels[i]);
                changed = true;
            }
        }
    }
    for (size_t i = 0; i < front->kernel_count; i++)
        if (kernels[i].signature.function)
            kernels[i].parted_spaces = resolve_handovers(memory, &kernels[i].signature);
    pass_check(front->module, "handing pointers over");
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
    if (front.site_count)
        follow_handovers(&front, kernels);
    unit->sites = front.sites;
    unit->site_count = front.site_count;
    unit->module = front.module;
    unit->kernels = kernels;
    unit->kernel_count = front.kernel_count;
    unit->warnings = front.warnings;
}

weft_status compiler_build(arena *memory, const front_request *request,
                           weft_optimizations optimizations, compiler_unit *unit)
{
    *unit =
        (compiler_unit){.optimizations = optimizations, .checks_bounds = request->checks_bounds};
    return arena_run(memory, build, &(build_job){memory, request, unit});
}
