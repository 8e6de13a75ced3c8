/* Finding a built-in, what their checks share, and the IR's operations as the prelude calls them.
 */
#include "compiler/front/builtins.h"

#include <string.h>

void builtin_count(const builtin_call *call, size_t count)
{
    check_argument_count(call->parser, call->name, count, call->arguments.count);
}

void builtin_require(const builtin_call *call, bool arguments_fit)
{
    if (!arguments_fit)
        fail_overloads(call->parser, call->name, call->arguments);
}

void builtin_convert(builtin_call *call, size_t index, const type *to)
{
    expression **argument = &call->arguments.items[index];
    *argument = convert_argument(call->parser, *argument, to, call->name->name, index);
}

const type *builtin_unify(builtin_call *call, size_t count)
{
    const type *t = type_plain(builtin_argument(call, 0));
    for (size_t i = 1; t && i < count; i++)
        if (!type_same(t, builtin_argument(call, i)))
            t = common_type(t, builtin_argument(call, i));
    if (!t || t->kind != TYPE_NUMBER)
        fail_overloads(call->parser, call->name, call->arguments);
    for (size_t i = 0; i < count; i++)
        builtin_convert(call, i, t);
    return t;
}

/* One that depends only on its arguments' values is a constant if they are. */
expression *builtin_finish(const builtin_call *call, const type *result, builtin_lowering *lower)
{
    expression *e = make_expression(call->parser, EXPRESSION_BUILTIN, result, call->name->location,
                                    call->arguments.items, call->arguments.count);
    e->builtin.lower = lower;
    e->builtin.variant = call->variant;
    e->is_dynamic |= result->kind == TYPE_VOID || result->is_size || !call->arguments.count;
    for (size_t i = 0; i < call->arguments.count; i++)
        e->is_dynamic |= builtin_argument(call, i)->kind == TYPE_POINTER;
    return e;
}

static ir_node **lower_operation(lowering *l, const expression *call, ir_node ***arguments)
{
    ir_node *operands[3];
    for (size_t i = 0; i < call->operand_count; i++)
        operands[i] = arguments[i][0];
    return one_lane(
        l, emit(l, call->builtin.variant, type_ir(call->type), operands, call->operand_count));
}

static expression *check_operation(builtin_call *call)
{
    static const struct {
        size_t count;
        bool takes_floats;
    } shapes[] = {
        [IR_SIGNATURE_INT_UNARY] = {1, false},   [IR_SIGNATURE_INT_BINARY] = {2, false},
        [IR_SIGNATURE_LOGIC] = {2, false},       [IR_SIGNATURE_FLOAT_UNARY] = {1, true},
        [IR_SIGNATURE_FLOAT_BINARY] = {2, true}, [IR_SIGNATURE_FLOAT_TERNARY] = {3, true},
        [IR_SIGNATURE_CONVERT] = {0, false},
    };
    ir_op op = 0;
    while (op < IR_OP_COUNT && strcmp(ir_ops[op].name, call->suffix) != 0)
        op++;
    if (!call->parser->unit || op == IR_OP_COUNT || !shapes[ir_ops[op].signature].count)
        return NULL;
    builtin_count(call, shapes[ir_ops[op].signature].count);
    const type *t = type_plain(builtin_argument(call, 0));
    builtin_require(call, type_is_scalar_number(t) &&
                              type_is_float(t) == shapes[ir_ops[op].signature].takes_floats);
    for (size_t i = 1; i < call->arguments.count; i++)
        builtin_convert(call, i, t);
    call->variant = op;
    return builtin_finish(call, t, lower_operation);
}

static const builtin others[] = {
    {BUILTIN_INTERNAL_PREFIX, BUILTIN_FAMILY, 0, check_operation},
    {"printf", BUILTIN_FAMILY, 0, check_printf},
    {0},
};

static const builtin *const tables[] = {builtins_of_work_items, builtins_of_memory,
                                        builtins_of_conversion, builtins_of_relation, others};

expression *make_builtin_call(parser *p, const token *name, expressions arguments)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const builtin *entry = tables[i]; entry->name; entry++) {
            size_t length = strlen(entry->name);
            bool is_family = entry->argument_count == BUILTIN_FAMILY;
            if (strncmp(name->name->text, entry->name, length + !is_family) != 0)
                continue;
            builtin_call call = {p, name, name->name->text + length, entry->variant, arguments};
            if (!is_family)
                builtin_count(&call, (size_t)entry->argument_count);
            expression *result = entry->check(&call);
            if (result)
                return result;
        }
    }
    return NULL;
}

void suggest_builtins(suggestion *search)
{
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (const builtin *entry = tables[i]; entry->name; entry++)
            if (entry->argument_count != BUILTIN_FAMILY)
                suggest(search, entry->name);
}
