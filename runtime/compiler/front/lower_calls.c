/* Functions and calls, which must agree on how values are passed.
 *
 * A vector is passed and returned as its lanes. A struct is passed as a pointer to a private copy
 * that the caller makes, and returned through a pointer that comes before the other arguments. */
#include "compiler/front/lower.h"

#include <string.h>

static void inherit_features(lowering *l, const function *callee)
{
    for (unsigned bit = 0; bit < 64; bit++)
        if (callee->features.all >> bit & 1)
            note_feature(l, UINT64_C(1) << bit, callee->features.first[bit]);
}

/* The insides of a built-in ask for nothing, but a call of one of these does. */
static void note_prelude_call(lowering *l, const function *callee, ir_location location)
{
    static const struct {
        const char *name;
        scalar result;
        weft_features feature;
    } needs[] = {
        {"dot4", SCALAR_INT, WEFT_FEATURE_SIGNED_BYTE},
        {"dot", SCALAR_FLOAT, FEATURE_ADDS_FLOATS},
        {"fma", SCALAR_FLOAT, FEATURE_ADDS_FLOATS},
        {"mad", SCALAR_FLOAT, FEATURE_ADDS_FLOATS},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (callee->result->scalar == needs[i].result &&
            strcmp(callee->name->text, needs[i].name) == 0)
            note_feature(l, needs[i].feature, location);
}

ir_node **lower_argument(lowering *l, const expression *argument)
{
    if (!argument->type->record)
        return lower_value(l, argument);
    place duplicate = make_temporary(l, argument->type, "argument");
    lower_into(l, duplicate, argument);
    return one_lane(l, duplicate.pointer);
}

/* A built-in's result goes through a temporary if it is for a lane, or another space or type. */
static bool needs_temporary(const type *given, const type *taken)
{
    return given->kind == TYPE_POINTER &&
           (type_ir(given) != type_ir(taken) || !type_same(given->base, taken->base));
}

static void copy_out(lowering *l, place from, const type *pointer_type, ir_node *pointer,
                     unsigned lane)
{
    place to = make_place(pointer_type->base, pointer);
    to.type = type_scalar(to.type->scalar);
    ir_node *value = emit_cast(l, load(l, from)[0], from.type, to.type);
    store(l, element_place(l, to, emit_constant(l, IR_I64, lane)), &value);
}

/* Calls once. If the callee takes scalars and is given vectors, this is for lane number `lane`. */
static ir_node *call_once(lowering *l, const expression *e, ir_node **const *arguments,
                          ir_node *result, unsigned lane)
{
    const function *f = e->callee;
    ir_node **passed = make_lanes(l, f->lowered->body->parameters.count + 1), **next = passed;
    place *temporaries = f->unit ? ARENA_ARRAY(l->memory, place, e->operand_count + 1) : NULL;
    if (result)
        *next++ = result;
    for (size_t i = 0; i < e->operand_count; i++) {
        const type *given = e->operands[i]->type, *taken = f->parameters.items[i]->type;
        if (temporaries && needs_temporary(given, taken)) {
            temporaries[i] = make_temporary(l, taken->base, "result");
            *next++ = temporaries[i].pointer;
        } else if (given->lanes > taken->lanes) {
            *next++ = arguments[i][lane];
        } else {
            for (unsigned j = 0; j < (taken->record ? 1 : taken->lanes); j++)
                *next++ = arguments[i][j];
        }
    }
    ir_node *call = ir_build_call(&l->builder, f->lowered, passed);
    for (size_t i = 0; temporaries && i < e->operand_count; i++)
        if (temporaries[i].pointer)
            copy_out(l, temporaries[i], e->operands[i]->type, arguments[i][0], lane);
    return call;
}

ir_node **lower_call(lowering *l, const expression *e)
{
    const function *f = e->callee;
    if (!f->lowered)
        front_error(l->program->state, e->location, "function '%s' is declared but never defined",
                    f->name->text);
    ir_node ***arguments = ARENA_ARRAY(l->memory, ir_node **, e->operand_count + 1);
    for (size_t i = 0; i < e->operand_count; i++)
        arguments[i] = lower_argument(l, e->operands[i]);
    locate(l, e->location);
    if (f->unit)
        note_prelude_call(l, f, e->location);
    else
        inherit_features(l, f);

    if (f->result->record) {
        ir_node *result = make_temporary(l, f->result, "result").pointer;
        call_once(l, e, arguments, result, 0);
        return one_lane(l, result);
    }
    if (e->type->lanes == f->result->lanes)
        return call_once(l, e, arguments, NULL, 0)->results.items;
    ir_node **lanes = make_lanes(l, e->type->lanes);
    for (unsigned i = 0; i < e->type->lanes; i++)
        lanes[i] = call_once(l, e, arguments, NULL, i)->results.items[0];
    return lanes;
}

static ir_node *add_parameter(lowering *l, ir_type t)
{
    return ir_add_parameter(l->builder.function, l->body->node, t);
}

static void receive_parameter(lowering *l, symbol *parameter, bool is_entry)
{
    const type *t = parameter->type;
    if (t->record && !is_entry) {
        parameter->address = add_parameter(l, IR_PRIVATE);
        return;
    }
    allocate_variable(l, parameter);
    place variable = variable_place(l, parameter);
    if (t->record) {
        copy(l, variable, make_place(type_plain(t), add_parameter(l, IR_READ_ONLY)));
        return;
    }
    ir_node **lanes = make_lanes(l, t->lanes);
    for (unsigned i = 0; i < t->lanes; i++)
        lanes[i] = add_parameter(l, type_ir(t));
    note_type(l, t);
    store(l, variable, lanes);
}

static void fall_off_end(lowering *l)
{
    const function *f = l->function;
    locate(l, f->end);
    if (f->result->kind != TYPE_VOID)
        front_warning(l->program->state, f->end, "'%s' can reach its end without returning a value",
                      f->name->text);
    ir_node **lanes = make_lanes(l, f->result->lanes + 1);
    for (unsigned i = 0; i < f->result->lanes; i++)
        lanes[i] = ir_undefined(l->builder.function, type_ir(f->result));
    leave(l, l->body, lanes, f->result->lanes);
}

/* A kernel that is also called is lowered twice, since a launch passes structs differently. */
static ir_function *lower_function(program *whole, function *f, bool is_entry)
{
    for (size_t i = 0; i < f->calls.count; i++) {
        function *callee = f->calls.items[i].callee;
        if (!callee->lowered && callee->body)
            callee->lowered = lower_function(whole, callee, false);
    }
    ir_function *result = ir_function_create(whole->state->module, f->name->text);
    result->never_inline = f->never_inline;
    construct body = {.node = result->body};
    lowering l = {
        .program = whole,
        .memory = whole->state->memory,
        .builder = {.function = result, .region = result->body->body, .is_exact = f->unit != NULL},
        .function = f,
        .is_reachable = true,
        .body = &body};

    locate(&l, f->location);
    result->body->location = l.builder.location;
    for (unsigned i = 0; i < f->result->lanes; i++)
        ir_add_result(result, result->body, type_ir(f->result));
    if (f->result->record)
        l.result = add_parameter(&l, IR_PRIVATE);
    if (f->has_jumps) {
        l.pending = make_temporary(&l, type_scalar(SCALAR_UINT), "pending").pointer;
        ir_build_store(&l.builder, l.pending, emit_constant(&l, IR_I32, 0), 4);
    }
    for (size_t i = 0; i < f->parameters.count; i++)
        receive_parameter(&l, f->parameters.items[i], is_entry);
    lower_block(&l, f->body);
    if (l.is_reachable)
        fall_off_end(&l);
    return result;
}

ir_function *lower_kernel(program *whole, function *kernel)
{
    return lower_function(whole, kernel, true);
}
