/* The lowerings that each target needs, in order. */
#include "compiler/lower.h"

#include "compiler/emit/dialect.h"
#include "compiler/passes/passes.h"
#include "compiler/soft_floats.h"

#include <string.h>

static void each_function(ir_module *module, void (*pass)(ir_function *function), const char *stage)
{
    for (size_t i = 0; i < module->functions.count; i++)
        pass(module->functions.items[i]);
    pass_check(module, stage);
}

/* The first node that takes or gives a value of the type, or NULL. */
static const ir_node *find_use(const ir_module *module, ir_type type)
{
    for (size_t i = 0; i < module->functions.count; i++) {
        IR_FOR_EACH (node, module->functions.items[i]->body) {
            for (size_t j = 0; j < node->operands.count; j++) {
                if (ir_operand(node, j)->type == type)
                    return node;
            }
            if (node->type == type || (node->results.count && node->results.items[0]->type == type))
                return node;
        }
    }
    return NULL;
}

/* Half is kept only if no float operation needs making up for. */
static void lower_arithmetic(ir_module *module, const weft_target *target,
                             const emit_dialect *dialect, weft_optimizations flags)
{
    if ((target->features & WEFT_FEATURE_FLOAT16) && dialect->types[IR_F16] &&
        (target->traits & WEFT_TARGET_EXACT_DIVISION) && !find_use(module, IR_BF16))
        each_function(module, pass_widen_half, "widening half");
    else
        lower_floats(module, target, flags);
    pass_check(module, "lowering floats");
    const ir_node *use =
        target->features & WEFT_FEATURE_DOUBLE_PRECISION ? NULL : find_use(module, IR_F64);
    if (use)
        emit_refuse(module, use,
                    "kernel '%s' computes in double, and the device lacks DoublePrecision",
                    module->kernel->name);
}

static void lower_group(ir_module *module, const weft_target *target, const emit_dialect *dialect)
{
    if (target->dialect == WEFT_DIALECT_C)
        pass_serialize_group(module);
    else
        pass_align_barriers(module, dialect->proves_flow);
    pass_check(module, "lowering barriers");
}

/* Only a buffer may have an address. Narrow integers are widened even where the target has them,
 * which costs a GPU nothing and leaves one form of each operation. */
static void lower_to_arrays(ir_module *module, const weft_target *target)
{
    unsigned kept = target->traits & WEFT_TARGET_BUFFER_ADDRESSES ? 1U << IR_GLOBAL : 0;
    pass_encode_pointers(module->kernel, ON_POINTERS & ~kept);
    pass_lower_accesses(module, target->traits);
    pass_check(module, "lowering accesses");
    each_function(module, pass_widen_integers, "widening integers");
}

static void check_words_suffice(ir_module *module, const weft_target *target)
{
    module->small_buffers |=
        target->max_binding_bytes && target->max_binding_bytes <= IR_SMALL_BUFFER_BYTES;
    if (!module->small_buffers)
        emit_refuse(module, NULL,
                    "the device has no 64-bit offsets, so it must limit its "
                    "bindings to %d MiB",
                    (int)(IR_SMALL_BUFFER_BYTES >> 20));
}

/* Offsets are narrowed before the split, while it is plain what their sums and products are. */
static void lower_to_words(ir_module *module, const weft_target *target,
                           const emit_dialect *dialect)
{
    check_words_suffice(module, target);
    pass_encode_pointers(module->kernel, ON_POINTERS);
    pass_lower_to_words(module, emit_lacking_atomics(dialect));
    pass_check(module, "lowering accesses");
    each_function(module, pass_widen_integers, "widening integers");
    each_function(module, pass_tidy, "tidying");
    if (dialect->proves_flow)
        pass_make_contested_atomic(module->kernel);
    each_function(module, pass_split_pointers, "splitting pointers");
    each_function(module, pass_tidy, "tidying");
    pass_split_long_integers(module);
    pass_check(module, "splitting long integers");
    each_function(module, pass_tidy, "tidying");
    pass_drop_dead_functions(module);
}

static void lower_memory(ir_module *module, const weft_target *target, const emit_dialect *dialect)
{
    /* The IR's read-only pointers reach three of OpenCL's address spaces, and no pointer there can.
     */
    if (target->dialect == WEFT_DIALECT_OPENCL)
        pass_encode_pointers(module->kernel, 1U << IR_READ_ONLY);
    /* The same holds for Metal, where also only a device pointer can be an integer. */
    if (target->dialect == WEFT_DIALECT_MSL)
        pass_encode_pointers(module->kernel, ON_POINTERS & ~(1U << IR_GLOBAL));
    if (lower_splits_long_integers(target))
        lower_to_words(module, target, dialect);
    else if (!dialect->pointers)
        lower_to_arrays(module, target);
    else
        pass_align_accesses(module, target->traits, emit_lacking_atomics(dialect));
    pass_check(module, "aligning accesses");
    each_function(module, pass_tidy, "tidying");
    each_function(module, pass_split_pointers, "splitting pointers");
}

/* NULL for IR, and for a dialect that is not known. */
static const emit_dialect *find_dialect(const weft_target *target)
{
    static const emit_dialect *const dialects[] = {
        [WEFT_DIALECT_C] = &emit_c,       [WEFT_DIALECT_OPENCL] = &emit_opencl,
        [WEFT_DIALECT_CUDA] = &emit_cuda, [WEFT_DIALECT_GLSL] = &emit_glsl,
        [WEFT_DIALECT_HLSL] = &emit_hlsl, [WEFT_DIALECT_HIP] = &emit_hip,
        [WEFT_DIALECT_MSL] = &emit_msl,
    };
    return (size_t)target->dialect < COUNT_OF(dialects) ? dialects[target->dialect] : NULL;
}

static const emit_dialect *dialect_of(const ir_module *module, const weft_target *target)
{
    const emit_dialect *dialect = find_dialect(target);
    if (!dialect)
        arena_fail(module->memory, WEFT_ERROR_UNSUPPORTED,
                   "the device asks for a dialect that this version of Weft does not write");
    return dialect;
}

/* Pointers, addresses and the bits of a double cannot do without 64-bit integers. */
bool lower_splits_long_integers(const weft_target *target)
{
    const emit_dialect *dialect = find_dialect(target);
    return dialect && !dialect->pointers && !(target->traits & WEFT_TARGET_BUFFER_ADDRESSES) &&
           !(target->features & (WEFT_FEATURE_LONG_INTEGER | WEFT_FEATURE_DOUBLE_PRECISION));
}

/* Those that the kernel does not write, unless through another binding. */
static size_t mark_cached_buffers(ir_module *module, const weft_compile_request *request)
{
    size_t count = 0;
    for (size_t i = 0; i < module->objects.count; i++) {
        ir_object *object = module->objects.items[i];
        object->is_cached = object->kind == IR_OBJECT_BINDING &&
                            request->bindings[object->binding] == WEFT_ACCESS_READ &&
                            (!request->registers || request->registers[object->binding] < 0);
        count += object->is_cached;
    }
    return count;
}

void tune_for_target(ir_module *module, const weft_target *target,
                     const weft_compile_request *request, text *report)
{
    bool takes_ir = target->dialect == WEFT_DIALECT_IR;
    pass_machine machine = !takes_ir               ? PASS_FOR_THREADS
                           : target->merges_groups ? PASS_FOR_LANES
                                                   : PASS_FOR_CHECKS;
    pass_arrange_accesses(module, request->optimizations, machine, report);
    if (takes_ir || !(request->optimizations & WEFT_OPT_BACKEND_SPECIFIC))
        return;
    const emit_pointer_syntax *syntax = dialect_of(module, target)->pointers;
    if (syntax && syntax->cached_load && module->disjoint_buffers)
        pass_report(report, "BackendSpecific", "buffers loaded through the read-only cache",
                    mark_cached_buffers(module, request));
}

void lower_for_target(ir_module *module, const weft_target *target, weft_compile_request *request)
{
    if (target->dialect == WEFT_DIALECT_IR) {
        request->source = ir_print(module, module->memory);
        request->source_bytes = strlen(request->source);
        request->entry = request->name;
        return;
    }
    const emit_dialect *dialect = dialect_of(module, target);
    if (!dialect->types[IR_I64] && !lower_splits_long_integers(target))
        emit_refuse(module, NULL, "the device claims 64-bit types that its dialect lacks");
    if (dialect->proves_flow)
        mark_cached_buffers(module, request);
    lower_group(module, target, dialect);
    lower_arithmetic(module, target, dialect, request->optimizations);
    lower_memory(module, target, dialect);
    each_function(module, pass_tidy, "tidying");
    emit_module(module, dialect, target, request);
}
