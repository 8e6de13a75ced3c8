/* Splits each pointer into a base and an amount, and puts them together again only where it is
 * used.
 *
 * Selects and constructs then carry a base, which is usually the same on every path and so folds
 * away, and an integer, which other passes understand.
 *
 * An access stays inside its object. So if the object is under 2 GiB, the low 32 bits of the amount
 * say it all, and those depend only on the low 32 bits of what was added and multiplied to make it.
 * That is exact, however the source's own arithmetic wraps or extends. */
#include "compiler/passes/passes.h"

enum { MAX_DISPLACEMENT = 1 << 23 }; /* Half the room that IR_SMALL_BUFFER_BYTES leaves. */

/* value + constant. A NULL value is zero. */
typedef struct sum {
    ir_node *value;
    uint64_t constant;
} sum;

typedef struct parts {
    ir_node *base; /* For a pointer. NULL if it is its own base. */
    sum amount;    /* For a pointer, from its base; for an integer, its low 32 bits. */
} parts;

typedef struct splitter {
    ir_function *function;
    parts *parts;
    ir_builder builder;
} splitter;

static ir_type amount_type(const splitter *s, ir_type pointer)
{
    bool is_small = pointer == IR_PRIVATE || pointer == IR_LOCAL;
    return is_small || s->function->module->small_buffers ? IR_I32 : IR_I64;
}

static ir_node *total(splitter *s, ir_type type, sum amount)
{
    if (!amount.value)
        return ir_constant(s->function, type, amount.constant);
    return amount.constant ? ir_build_with(&s->builder, IR_ADD, amount.value, amount.constant)
                           : amount.value;
}

static sum add(splitter *s, sum a, sum b)
{
    ir_node *value = a.value ? a.value : b.value;
    if (a.value && b.value)
        value = ir_build_binary(&s->builder, IR_ADD, a.value, b.value);
    return (sum){value, a.constant + b.constant};
}

static sum scale(splitter *s, sum a, uint64_t factor)
{
    return (sum){a.value ? ir_build_with(&s->builder, IR_MUL, a.value, factor) : NULL,
                 a.constant * factor};
}

static sum low_bits(splitter *s, ir_node *integer)
{
    if (integer->op == IR_CONSTANT)
        return (sum){NULL, integer->bits};
    if (!ir_has(integer, IR_FLOATING) && s->parts[integer->id].base)
        return s->parts[integer->id].amount;
    if (integer->type == IR_I64)
        integer = ir_build_convert(&s->builder, IR_NARROW, IR_I32, integer);
    return (sum){integer, 0};
}

/* Works out the low bits of every integer as the walk passes it. Those that no pointer needs are
 * dead code. */
static void narrow_integer(splitter *s, ir_node *node)
{
    ir_node *a = node->operands.count > 0 ? ir_operand(node, 0) : NULL;
    ir_node *b = node->operands.count > 1 ? ir_operand(node, 1) : NULL;
    bool changes_width = node->op == IR_SEXT || node->op == IR_ZEXT || node->op == IR_NARROW;
    sum low;
    if (a && changes_width) {
        low = a->type >= IR_I32 ? low_bits(s, a)
                                : (sum){ir_build_convert(&s->builder, node->op, IR_I32, a), 0};
    } else if (b && (node->op == IR_ADD || node->op == IR_SUB)) {
        sum left = low_bits(s, a), right = low_bits(s, b);
        low = add(s, left, node->op == IR_ADD ? right : scale(s, right, UINT64_MAX));
    } else if (b && node->op == IR_MUL && b->op == IR_CONSTANT) {
        low = scale(s, low_bits(s, a), b->bits);
    } else if (b && node->op == IR_SHL && b->op == IR_CONSTANT) {
        low = scale(s, low_bits(s, a), UINT64_C(1) << (b->bits & (ir_type_bits(b->type) - 1)));
    } else if (b && node->op == IR_MUL && node->type == IR_I64) {
        ir_node *left = total(s, IR_I32, low_bits(s, a)), *right = total(s, IR_I32, low_bits(s, b));
        low = (sum){ir_build_binary(&s->builder, IR_MUL, left, right), 0};
    } else {
        return;
    }
    s->parts[node->id] = (parts){node, low};
}

static parts parts_of(const splitter *s, ir_node *pointer)
{
    if (ir_has(pointer, IR_FLOATING) || !s->parts[pointer->id].base)
        return (parts){.base = pointer};
    return s->parts[pointer->id];
}

static void split_offset(splitter *s, const ir_node *node)
{
    parts from = parts_of(s, ir_operand(node, 0));
    ir_node *by = ir_operand(node, 1);
    sum step = {by, 0};
    if (by->op == IR_CONSTANT)
        step = (sum){NULL, (uint64_t)ir_bits_to_signed(by->type, by->bits)};
    else if (amount_type(s, node->type) == IR_I32)
        step = low_bits(s, by);
    else if (by->type == IR_I32)
        step.value = ir_build_convert(&s->builder, IR_SEXT, IR_I64, by);
    s->parts[node->id] = (parts){from.base, add(s, from.amount, step)};
}

static void split_select(splitter *s, const ir_node *node)
{
    ir_type type = amount_type(s, node->type);
    ir_node *condition = ir_operand(node, 0);
    parts a = parts_of(s, ir_operand(node, 1)), b = parts_of(s, ir_operand(node, 2));
    ir_node *if_true = total(s, type, a.amount), *if_false = total(s, type, b.amount);
    ir_node *base = ir_build_ternary(&s->builder, IR_SELECT, condition, a.base, b.base);
    ir_node *amount = ir_build_ternary(&s->builder, IR_SELECT, condition, if_true, if_false);
    s->parts[node->id] = (parts){base, {amount, 0}};
}

/* Each pointer among a construct's results or parameters becomes a base, with its amount added at
 * the end of the list. */
static void split_owned(splitter *s, ir_node *construct, const ir_nodes *owned)
{
    for (size_t i = 0, count = owned->count; i < count; i++) {
        ir_node *base = owned->items[i];
        if (!ir_is_pointer(base->type))
            continue;
        ir_type type = amount_type(s, base->type);
        ir_node *amount = base->op == IR_RESULT ? ir_add_result(s->function, construct, type)
                                                : ir_add_parameter(s->function, construct, type);
        s->parts[base->id] = (parts){base, {amount, 0}};
    }
}

static void split_operands(splitter *s, ir_node *node)
{
    for (size_t i = 0, count = node->operands.count; i < count; i++) {
        if (!ir_is_pointer(ir_operand(node, i)->type))
            continue;
        parts pointer = parts_of(s, ir_operand(node, i));
        node->operands.items[i] = pointer.base;
        ir_add_operand(s->function, node,
                       total(s, amount_type(s, pointer.base->type), pointer.amount));
    }
}

static ir_node *join(splitter *s, parts pointer)
{
    ir_type type = amount_type(s, pointer.base->type);
    int64_t displacement =
        type == IR_I32 ? (int32_t)pointer.amount.constant : (int64_t)pointer.amount.constant;
    if (pointer.amount.value &&
        (displacement < -MAX_DISPLACEMENT || displacement > MAX_DISPLACEMENT))
        return ir_build_binary(&s->builder, IR_OFFSET, pointer.base,
                               total(s, type, pointer.amount));
    ir_node *displaced = ir_build_displaced(&s->builder, pointer.base, displacement);
    if (!pointer.amount.value)
        return displaced;
    return ir_build_binary(&s->builder, IR_OFFSET, displaced, pointer.amount.value);
}

void pass_split_pointers(ir_function *function)
{
    splitter s = {function, .parts = IR_TABLE(function, parts)};
    IR_FOR_EACH (node, function->body) {
        s.builder = ir_builder_before(function, node);
        if (node->op == IR_OFFSET) {
            split_offset(&s, node);
        } else if (node->op == IR_SELECT && ir_is_pointer(node->type)) {
            split_select(&s, node);
        } else if (ir_has(node, IR_CONSTRUCT | IR_TERMINATOR)) {
            split_operands(&s, node);
            split_owned(&s, node, &node->parameters);
            split_owned(&s, node, &node->results);
        } else {
            for (size_t i = 0; i < node->operands.count; i++) {
                if (ir_is_pointer(ir_operand(node, i)->type))
                    node->operands.items[i] = join(&s, parts_of(&s, ir_operand(node, i)));
            }
            if (node->type == IR_I32 || node->type == IR_I64)
                narrow_integer(&s, node);
        }
    }
}
