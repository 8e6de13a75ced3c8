/* From a kernel of a unit to what a plugin compiles.
 *
 * The kernel is copied into a module of its own. Its parameters become bindings, local objects and
 * reads of the block of constants, and its work-item functions become arithmetic on the position in
 * the dispatch. */
#include "compiler/compiler.h"

#include "compiler/hidden.h"
#include "compiler/lower.h"
#include "compiler/passes/passes.h"
#include "compiler/substitutes.h"

#include <string.h>

/* Enough for any type, since a local pointer may be cast to any. */
enum { LOCAL_ARGUMENT_ALIGNMENT = 128 };

typedef struct finisher {
    arena *memory;
    const compiler_unit *unit;
    const compiler_kernel *kernel;
    const weft_target *target;
    const compiler_variant *variant;
    compiler_output *output;

    ir_module *module;
    ir_builder start; /* Code at the top of the kernel. */
    ir_object *constants;
    LIST(weft_access) bindings;
    ir_node *answers[IR_QUERY_COUNT][3];
} finisher;

static ir_node *number(const finisher *f, uint64_t value)
{
    return ir_constant(f->module->kernel, IR_I64, value);
}

static ir_node *constants_at(finisher *f, size_t offset)
{
    ir_node *block = ir_address(f->module->kernel, f->constants);
    return ir_build_displaced(&f->start, block, (int64_t)offset);
}

static ir_node *read_constant(finisher *f, ir_type type, size_t offset)
{
    return ir_build_load(&f->start, type, constants_at(f, offset), ir_type_bytes(type));
}

#define READ_RANGE(f, field, axis)                                                                 \
    read_constant(f, IR_I64, offsetof(compiler_constants, field) + (axis) * sizeof(uint64_t))

static ir_node *position(finisher *f, ir_op op, unsigned axis)
{
    if (op == IR_LOCAL_ID && f->variant->group_size[axis] == 1)
        return number(f, 0);
    ir_node *id = ir_build(&f->start, op, IR_I32, NULL, 0);
    id->index = axis;
    return ir_build_convert(&f->start, IR_ZEXT, IR_I64, id);
}

/* This changes no number of a small range, but spares the arithmetic on its high word. */
static ir_node *shortened(finisher *f, ir_node *value)
{
    if (!f->variant->small_range || !lower_splits_long_integers(f->target))
        return value;
    ir_node *low = ir_build_convert(&f->start, IR_NARROW, IR_I32, value);
    return ir_build_convert(&f->start, IR_ZEXT, IR_I64, low);
}

/* `origin` plus the work-item's place in the range. What is the same for a whole dispatch is
 * summed first. */
static ir_node *place_in_range(finisher *f, ir_node *origin, unsigned axis)
{
    ir_builder *b = &f->start;
    uint32_t size = f->variant->group_size[axis];
    ir_node *sum = ir_build_with(b, IR_MUL, READ_RANGE(f, first_group, axis), size);
    sum = ir_build_binary(b, IR_ADD, sum, origin);
    ir_node *group = ir_build_with(b, IR_MUL, position(f, IR_GROUP_ID, axis), size);
    sum = ir_build_binary(b, IR_ADD, sum, group);
    return ir_build_binary(b, IR_ADD, sum, position(f, IR_LOCAL_ID, axis));
}

static ir_node *build_answer(finisher *f, ir_query query, unsigned axis)
{
    switch (query) {
    case IR_QUERY_GLOBAL_ID:
        return place_in_range(f, READ_RANGE(f, global_offset, axis), axis);
    case IR_QUERY_GLOBAL_SIZE:
        return READ_RANGE(f, global_size, axis);
    case IR_QUERY_GLOBAL_OFFSET:
        return READ_RANGE(f, global_offset, axis);
    case IR_QUERY_LOCAL_ID:
        return position(f, IR_LOCAL_ID, axis);
    case IR_QUERY_LOCAL_SIZE:
        return number(f, f->variant->group_size[axis]);
    case IR_QUERY_GROUP_ID: {
        ir_node *first = READ_RANGE(f, first_group, axis);
        return ir_build_binary(&f->start, IR_ADD, first, position(f, IR_GROUP_ID, axis));
    }
    case IR_QUERY_GROUP_COUNT:
        return READ_RANGE(f, group_count, axis);
    default:
        return READ_RANGE(f, dimensions, 0);
    }
}

static ir_node *answer(finisher *f, ir_query query, uint64_t axis)
{
    if (query == IR_QUERY_WORK_DIM)
        axis = 0;
    if (axis >= 3)
        return number(f, query == IR_QUERY_GLOBAL_SIZE || query == IR_QUERY_LOCAL_SIZE ||
                             query == IR_QUERY_GROUP_COUNT);
    if (!f->answers[query][axis])
        f->answers[query][axis] = shortened(f, build_answer(f, query, (unsigned)axis));
    return f->answers[query][axis];
}

static ir_node *lower_query(finisher *f, ir_node *query)
{
    ir_node *axis = ir_operand(query, 0);
    if (axis->op == IR_CONSTANT)
        return answer(f, query->index, axis->bits);
    ir_builder builder = ir_builder_before(f->module->kernel, query);
    ir_node *value = answer(f, query->index, 3);
    for (unsigned i = 0; i < 3; i++) {
        ir_node *is_axis = ir_build_with(&builder, IR_EQ, axis, i);
        value = ir_build_ternary(&builder, IR_SELECT, is_axis, answer(f, query->index, i), value);
    }
    return value;
}

static void lower_queries(finisher *f)
{
    ir_map replacements = {.memory = f->memory};
    ir_node *body = f->module->kernel->body;
    for (ir_node *node = ir_walk(body, body), *next; node; node = next) {
        next = ir_walk(body, node);
        ir_map_replace_operands(&replacements, node);
        if (node->op == IR_QUERY) {
            ir_map_set(&replacements, node, lower_query(f, node));
            ir_remove(node);
        }
    }
}

static void end_padding_items(finisher *f)
{
    ir_builder *b = &f->start;
    ir_node *outside = ir_constant(b->function, IR_BOOL, 0);
    for (unsigned axis = 0; axis < 3; axis++) {
        if (f->variant->group_size[axis] == 1)
            continue;
        ir_node *size = answer(f, IR_QUERY_GLOBAL_SIZE, axis);
        ir_node *place = shortened(f, place_in_range(f, number(f, 0), axis));
        outside = ir_build_binary(b, IR_OR, outside, ir_build_binary(b, IR_ULE, size, place));
    }
    ir_end_if(b, ir_begin_if(b, outside), b->function->body);
}

static size_t reserve_constant(finisher *f, size_t bytes, size_t alignment)
{
    size_t place = (f->constants->bytes + alignment - 1) / alignment * alignment;
    f->constants->bytes = place + bytes;
    return place;
}

static int32_t bind_value(finisher *f, const weft_parameter *parameter, ir_node *const *values,
                          ir_map *map)
{
    size_t place = reserve_constant(f, parameter->bytes, parameter->alignment);
    for (size_t i = 0; i < compiler_parameter_values(parameter); i++) {
        ir_type type = values[i]->type;
        ir_map_set(map, values[i],
                   ir_is_pointer(type) ? constants_at(f, place)
                                       : read_constant(f, type, place + i * ir_type_bytes(type)));
    }
    return (int32_t)place;
}

static int32_t bind_pointer(finisher *f, const weft_parameter *parameter, uint64_t argument,
                            const ir_node *value, ir_map *map)
{
    ir_function *kernel = f->module->kernel;
    if (parameter->kind == WEFT_ARG_LOCAL) {
        ir_object *object = ir_object_create(f->module, IR_OBJECT_SHARED, IR_LOCAL, parameter->name,
                                             argument, LOCAL_ARGUMENT_ALIGNMENT);
        ir_map_set(map, value, ir_address(kernel, object));
        return COMPILER_NO_PLACE;
    }
    if (argument == COMPILER_BUFFER_NULL) {
        ir_map_set(map, value, ir_constant(kernel, value->type, 0));
        return COMPILER_NO_PLACE;
    }
    ir_object *object = ir_object_create(f->module, IR_OBJECT_BINDING, value->type, parameter->name,
                                         0, (uint32_t)parameter->alignment);
    if (f->variant->aligned_buffers && object->alignment < COMPILER_WIDE_ALIGNMENT)
        object->alignment = COMPILER_WIDE_ALIGNMENT;
    object->binding = (uint32_t)f->bindings.count;
    LIST_PUSH(f->memory, &f->bindings, parameter->access);
    ir_map_set(map, value, ir_address(kernel, object));
    return (int32_t)object->binding;
}

static uint32_t displace_buffer(finisher *f, const ir_node *value, ir_map *map)
{
    size_t place = reserve_constant(f, sizeof(uint64_t), sizeof(uint64_t));
    ir_node *amount = read_constant(f, f->variant->small_buffers ? IR_I32 : IR_I64, place);
    /* This changes no value, but shows the passes how the buffer is aligned. */
    if (f->variant->aligned_buffers)
        amount = ir_build_with(&f->start, IR_AND, amount, 0 - (uint64_t)COMPILER_WIDE_ALIGNMENT);
    ir_map_set(map, value, ir_build_binary(&f->start, IR_OFFSET, ir_map_get(map, value), amount));
    return (uint32_t)place;
}

static void make_optional(finisher *f, const ir_node *value, uint32_t place, ir_map *map)
{
    ir_builder *b = &f->start;
    ir_node *is_null = ir_build_with(b, IR_EQ, read_constant(f, IR_I64, place), COMPILER_ABSENT);
    ir_node *null = ir_constant(b->function, value->type, 0);
    ir_map_set(map, value, ir_build_ternary(b, IR_SELECT, is_null, null, ir_map_get(map, value)));
}

/* The kernel reaches the buffer through the earlier binding only. */
static void repeat_buffer(finisher *f, ir_node *earlier, const weft_parameter *parameter,
                          const ir_node *value, ir_map *map)
{
    f->bindings.items[ir_pointer_base(earlier)->object->binding] |= parameter->access;
    ir_map_set(map, value, earlier);
}

static void bind_parameters(finisher *f, ir_map *map)
{
    const front_kernel *signature = &f->kernel->signature;
    int32_t *places = ARENA_ARRAY(f->memory, int32_t, signature->parameter_count);
    uint32_t *displacement_places = ARENA_ARRAY(f->memory, uint32_t, signature->parameter_count);
    ir_node **bound = ARENA_ARRAY(f->memory, ir_node *, signature->parameter_count);
    ir_node *const *values = signature->function->body->parameters.items;
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const weft_parameter *parameter = &signature->parameters[i];
        places[i] = parameter->kind == WEFT_ARG_VALUE
                        ? bind_value(f, parameter, values, map)
                        : bind_pointer(f, parameter, f->variant->arguments[i], *values, map);
        uint64_t way = parameter->kind == WEFT_ARG_BUFFER ? f->variant->arguments[i] : 0;
        if (way == COMPILER_BUFFER_DISPLACED || way == COMPILER_BUFFER_OPTIONAL ||
            way >= COMPILER_BUFFER_SHARES)
            displacement_places[i] = displace_buffer(f, *values, map);
        if (way == COMPILER_BUFFER_OPTIONAL)
            make_optional(f, *values, displacement_places[i], map);
        else if (way >= COMPILER_BUFFER_REPEATS && way < COMPILER_BUFFER_SHARES)
            repeat_buffer(f, bound[way - COMPILER_BUFFER_REPEATS], parameter, *values, map);
        bound[i] = ir_map_get(map, *values);
        values += compiler_parameter_values(parameter);
    }
    f->output->places = places;
    f->output->displacement_places = displacement_places;
}

static void copy_kernel(finisher *f)
{
    const ir_module *source = f->unit->module;
    ir_module *module = f->module = ir_module_create(f->memory);
    for (size_t i = 0; i < source->files.count; i++)
        LIST_PUSH(f->memory, &module->files, source->files.items[i]);
    memcpy(module->group_size, f->variant->group_size, sizeof module->group_size);
    module->exact_division = source->exact_division;
    module->small_buffers = f->variant->small_buffers;
    module->disjoint_buffers = f->variant->disjoint_buffers;
    ir_function *kernel = module->kernel = ir_function_create(module, f->kernel->signature.name);
    f->constants = ir_object_create(module, IR_OBJECT_CONSTANTS, IR_READ_ONLY, "arguments",
                                    sizeof(compiler_constants), 16);

    f->start = (ir_builder){kernel, .region = kernel->body->body};
    ir_cloner cloner = {f->start,
                        {.memory = f->memory},
                        ARENA_ARRAY(f->memory, ir_object *, source->objects.count),
                        ARENA_ARRAY(f->memory, ir_function *, source->functions.count)};
    bind_parameters(f, &cloner.map);
    if (f->variant->padded)
        end_padding_items(f);
    const ir_node *last_of_start = f->start.region->last;
    ir_clone_body(&cloner, f->kernel->signature.function, kernel->body);
    f->start.before = last_of_start ? last_of_start->next : f->start.region->first;
    /* The answers go before a node that stays, which a query does not. */
    f->start.before = ir_build(&f->start, IR_BLOCK, IR_VOID, NULL, 0);
    lower_queries(f);
    ir_remove(f->start.before);
    f->output->hidden = hidden_bind_records(source, cloner.objects, (uint32_t)f->bindings.count);
}

static void optimize(finisher *f, text *report)
{
    weft_optimizations flags = f->unit->optimizations;
    pass_range range = {f->answers, f->variant->small_range ? COMPILER_SMALL_RANGE : INT64_MAX};
    if (flags & WEFT_OPT_MATH_OPTIMIZATION)
        pass_report(report, "MathOptimization", "calls of built-ins made quick",
                    substitute_quick_built_ins(f->module));
    if (f->target->dialect == WEFT_DIALECT_IR && f->target->merges_groups &&
        f->target->vector_bytes == 64)
        substitute_scaling(f->module);
    pass_optimize(f->module, flags, &range, report);
}

/* For each binding, the first that lies in the same allocation. */
static const uint32_t *find_first_bindings(const finisher *f)
{
    uint32_t *firsts = ARENA_ARRAY(f->memory, uint32_t, f->bindings.count);
    for (uint32_t i = 0; i < f->bindings.count; i++)
        firsts[i] = i;
    const int32_t *places = f->output->places;
    for (size_t i = 0; i < f->kernel->signature.parameter_count; i++) {
        uint64_t way = f->variant->arguments[i];
        if (f->kernel->signature.parameters[i].kind != WEFT_ARG_BUFFER ||
            way < COMPILER_BUFFER_REPEATS)
            continue;
        way -= way < COMPILER_BUFFER_SHARES ? COMPILER_BUFFER_REPEATS : COMPILER_BUFFER_SHARES;
        firsts[places[i]] = firsts[places[way]];
    }
    return firsts;
}

/* Direct3D unbinds every other view of a buffer that is bound for writing, even of other bytes. So
 * an allocation has one register, which is writable if any of its bindings is written. */
static const int32_t *assign_registers(const finisher *f)
{
    const uint32_t *firsts = find_first_bindings(f);
    bool *is_written = ARENA_ARRAY(f->memory, bool, f->bindings.count);
    for (size_t i = 0; i < f->bindings.count; i++)
        is_written[firsts[i]] |= (f->bindings.items[i] & WEFT_ACCESS_WRITE) != 0;
    int32_t *registers = ARENA_ARRAY(f->memory, int32_t, f->bindings.count), written = 0, read = 0;
    for (size_t i = 0; i < f->bindings.count; i++)
        registers[i] = firsts[i] < i ? registers[firsts[i]] : is_written[i] ? written++ : --read;
    return registers;
}

static void finish(void *data)
{
    finisher *f = data;
    copy_kernel(f);
    f->constants->bytes = (f->constants->bytes + 7) / 8 * 8;
    pass_check(f->module, "binding the kernel");
    if (f->unit->checks_bounds)
        hidden_check_bounds(f->module, &f->output->hidden);
    else if (f->kernel->parted_spaces)
        pass_part_objects(f->module->kernel, f->kernel->parted_spaces);
    text report = {.memory = f->memory};
    text_append(&report, "", 0);
    optimize(f, &report);
    hidden_split_grid(f->module, f->constants, &f->output->hidden);
    for (uint32_t i = 0; i < f->output->hidden.count; i++)
        LIST_PUSH(f->memory, &f->bindings, WEFT_ACCESS_READ_WRITE);

    const uint32_t *size = f->variant->group_size;
    f->output->request = (weft_compile_request){
        .size = sizeof(weft_compile_request),
        .name = f->kernel->signature.name,
        .group_size = {size[0], size[1], size[2]},
        .bindings = f->bindings.items,
        .binding_count = (uint32_t)f->bindings.count,
        .constant_bytes = (uint32_t)f->constants->bytes,
        .optimizations = f->unit->optimizations,
        .registers = f->target->dialect == WEFT_DIALECT_HLSL ? assign_registers(f) : NULL,
    };
    tune_for_target(f->module, f->target, &f->output->request, &report);
    f->output->report = report.data;
    lower_for_target(f->module, f->target, &f->output->request);
}

weft_status compiler_finish(arena *memory, const compiler_unit *unit, size_t kernel,
                            const weft_target *target, const compiler_variant *variant,
                            compiler_output *output)
{
    finisher f = {memory, unit, &unit->kernels[kernel], target, variant, .output = output};
    return arena_run(memory, finish, &f);
}
