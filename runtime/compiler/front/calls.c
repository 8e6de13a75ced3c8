/* Calls: finding the function, loading its file of the prelude, and choosing among overloads.
 *
 * Each overload is given a cost, the sum over its arguments, and the cheapest wins. A built-in that
 * has only scalar overloads takes vectors too, and is applied to each lane. */
#include "compiler/front/builtins.h"

#include <string.h>

enum {
    COST_SMALL_LITERAL = 5, /* An int constant, to a type that holds it. */
    COST_WIDENING = 10,     /* Plus the difference in rank. */
    COST_SPLAT = 50,
    COST_NARROWING = 100,
    COST_TO_FLOAT = 200,
    COST_TO_INTEGER = 1000,
    COST_NEW_FLOAT_TYPE = 5000, /* To a half or a double, when no argument is one. */
    COST_IMPOSSIBLE = 1 << 20
};

void check_argument_count(parser *p, const token *name, size_t expected, size_t given)
{
    if (given != expected)
        parser_error(p, name->location, "too %s arguments to '%s': expected %zu, have %zu",
                     given < expected ? "few" : "many", name->name->text, expected, given);
}

static const char *spell_list(const parser *p, const char *list, const type *next)
{
    return arena_format(p->memory, "%s%s%s", list, *list ? ", " : "", spell(p, type_plain(next)));
}

void fail_overloads(parser *p, const token *name, expressions arguments)
{
    const char *list = "";
    for (size_t i = 0; i < arguments.count; i++)
        list = spell_list(p, list, arguments.items[i]->type);
    parser_error(p, name->location, "no version of '%s' takes (%s)", name->name->text, list);
}

static bool is_small_literal(const parser *p, const expression *argument, const type *to)
{
    int64_t value;
    if (argument->type->scalar != SCALAR_INT || !evaluate_integer(p->program, argument, &value))
        return false;
    ir_type bits = type_ir(to);
    if (type_is_signed(to))
        return bits >= IR_I32 || ir_bits_to_signed(bits, (uint64_t)value & all_ones(bits)) == value;
    return value >= 0 && (uint64_t)value <= all_ones(bits) && !type_is_bool(to);
}

static unsigned scalar_cost(const parser *p, const expression *argument, const type *to)
{
    const type *from = argument->type;
    if (from->scalar == to->scalar)
        return 0;
    if (type_is_float(from) != type_is_float(to))
        return type_is_float(to) ? COST_TO_FLOAT : COST_TO_INTEGER;
    if (type_is_integer(to) && is_small_literal(p, argument, to))
        return COST_SMALL_LITERAL;
    bool loses_sign = type_is_signed(from) && !type_is_signed(to) && to->scalar < SCALAR_INT;
    if (to->scalar < from->scalar || loses_sign || type_is_narrow_float(to))
        return COST_NARROWING;
    return COST_WIDENING + (to->scalar - from->scalar);
}

/* The elements of a vector, or of what a pointer points to, convert only from a narrow float to
 * float. */
static unsigned element_cost(const function *f, const type *from, const type *to)
{
    if (from->scalar == to->scalar)
        return 0;
    return f->unit && type_is_narrow_float(from) && to->scalar == SCALAR_FLOAT ? COST_WIDENING
                                                                               : COST_IMPOSSIBLE;
}

/* The prelude's pointers to numbers are results, which can be copied to any writable place. */
static unsigned pointer_cost(const function *f, const type *from, const type *to, unsigned lanes)
{
    if (from->kind != TYPE_POINTER)
        return COST_IMPOSSIBLE;
    const type *source = from->base, *target = to->base;
    if (lanes == 1 && type_ir(from) == type_ir(to) && type_same(source, target))
        return !type_same(from, to);
    if (!f->unit || source->kind != TYPE_NUMBER || !type_is_scalar_number(target) ||
        source->lanes != lanes || type_ir(from) == IR_READ_ONLY || source->qualifiers.is_const)
        return COST_IMPOSSIBLE;
    return element_cost(f, source, target);
}

static unsigned argument_cost(const parser *p, const function *f, const expression *argument,
                              const type *to, unsigned lanes)
{
    const type *from = argument->type;
    if (to->kind == TYPE_POINTER)
        return pointer_cost(f, from, to, lanes);
    if (to->kind != TYPE_NUMBER || from->kind != TYPE_NUMBER)
        return type_same(from, to) ? 0 : COST_IMPOSSIBLE;
    if (!type_is_vector(from))
        return scalar_cost(p, argument, to) + (type_is_vector(to) ? COST_SPLAT : 0);
    return from->lanes == to->lanes * lanes ? element_cost(f, from, to) : COST_IMPOSSIBLE;
}

static bool has_argument_of(expressions arguments, scalar element)
{
    for (size_t i = 0; i < arguments.count; i++) {
        const type *t = arguments.items[i]->type;
        if ((t->base ? t->base : t)->scalar == element)
            return true;
    }
    return false;
}

static uint64_t overload_cost(const parser *p, const function *f, expressions arguments,
                              unsigned lanes)
{
    if (f->parameters.count != arguments.count || (lanes > 1 && !type_is_scalar_number(f->result)))
        return COST_IMPOSSIBLE;
    uint64_t cost = 0;
    for (size_t i = 0; i < arguments.count; i++) {
        const type *to = f->parameters.items[i]->type;
        cost += argument_cost(p, f, arguments.items[i], to, lanes);
        if (type_is_float(to) && to->scalar != SCALAR_FLOAT &&
            !has_argument_of(arguments, to->scalar))
            cost += COST_NEW_FLOAT_TYPE;
    }
    return cost;
}

/* How many times the call applies a scalar overload. */
static unsigned count_lanes(const function *first, expressions arguments)
{
    for (const function *f = first; f; f = f->next_overload)
        for (size_t i = 0; i < f->parameters.count; i++)
            if (!f->unit || type_is_vector(f->parameters.items[i]->type))
                return 1;
    for (size_t i = 0; i < arguments.count; i++)
        if (type_is_vector(arguments.items[i]->type))
            return arguments.items[i]->type->lanes;
    return 1;
}

static function *choose_overload(parser *p, const token *name, function *first,
                                 expressions arguments, unsigned lanes)
{
    function *best = NULL;
    uint64_t least = COST_IMPOSSIBLE;
    bool is_tied = false, count_fits = false;
    for (function *f = first; f; f = f->next_overload) {
        uint64_t cost = overload_cost(p, f, arguments, lanes);
        count_fits |= f->parameters.count == arguments.count;
        is_tied = cost == least || (is_tied && cost > least);
        if (cost < least) {
            best = f;
            least = cost;
        }
    }
    if (!count_fits)
        check_argument_count(p, name, first->parameters.count, arguments.count);
    if (!best)
        fail_overloads(p, name, arguments);
    if (is_tied && !best->unit)
        parser_error(p, name->location, "call to '%s' is ambiguous", name->name->text);
    return best;
}

/* If float stood in only for half or bfloat16 arguments, their type; otherwise float. */
static scalar narrow_result(const function *f, expressions arguments)
{
    bool has_half = has_argument_of(arguments, SCALAR_HALF);
    bool has_bfloat = has_argument_of(arguments, SCALAR_BFLOAT16);
    if (!f->unit || has_half == has_bfloat)
        return SCALAR_FLOAT;
    scalar narrow = has_half ? SCALAR_HALF : SCALAR_BFLOAT16;
    for (size_t i = 0; i < arguments.count; i++)
        if (type_is_narrow_float(arguments.items[i]->type) &&
            type_is_vector(arguments.items[i]->type))
            return narrow;
    if (has_argument_of(arguments, SCALAR_FLOAT) || has_argument_of(arguments, SCALAR_DOUBLE))
        return SCALAR_FLOAT;
    return narrow;
}

expression *convert_argument(parser *p, expression *argument, const type *to,
                             const identifier *callee, size_t index)
{
    const char *action =
        arena_format(p->memory, "for argument %zu of '%s'", index + 1, callee->text);
    return convert_implicitly(p, argument, to, action);
}

static expression *pass_argument(parser *p, const function *f, size_t index, expression *argument)
{
    const type *to = f->parameters.items[index]->type;
    if (f->unit && to->kind == TYPE_POINTER)
        return argument;
    if (f->unit && type_is_vector(argument->type))
        return convert(p, argument, type_number(to->scalar, argument->type->lanes));
    return convert_argument(p, argument, to, f->name, index);
}

/* max() of a size_t is a size_t, which asks a device for no feature. */
static const type *type_of_result(const function *f, expressions arguments, unsigned lanes)
{
    if (lanes > 1)
        return type_number(f->result->scalar, lanes);
    for (size_t i = 0; f->unit && i < arguments.count; i++)
        if (arguments.items[i]->type->is_size && type_same(arguments.items[i]->type, f->result))
            return type_plain(arguments.items[i]->type);
    return f->result;
}

static expression *call_function(parser *p, const token *name, function *f, expressions arguments)
{
    unsigned lanes = count_lanes(f, arguments);
    if (f->unit || f->next_overload)
        f = choose_overload(p, name, f, arguments, lanes);
    check_argument_count(p, name, f->parameters.count, arguments.count);
    if (f->result->record && !type_is_complete(f->result))
        parser_error(p, name->location, "'%s' returns incomplete type '%s'", f->name->text,
                     spell(p, f->result));
    const type *t = type_of_result(f, arguments, lanes);
    scalar narrow = narrow_result(f, arguments);
    for (size_t i = 0; i < arguments.count; i++) {
        arguments.items[i] = pass_argument(p, f, i, arguments.items[i]);
        if (t->is_size && arguments.items[i]->kind == EXPRESSION_CONVERT &&
            type_same(arguments.items[i]->type, t))
            arguments.items[i]->type = t;
    }

    expression *call =
        make_expression(p, EXPRESSION_CALL, t, name->location, arguments.items, arguments.count);
    call->callee = f;
    if (p->function)
        LIST_PUSH(p->memory, &p->function->calls, ((call_site){f, name->location}));
    if (t->kind == TYPE_NUMBER && t->scalar == SCALAR_FLOAT)
        return convert(p, call, type_number(narrow, t->lanes));
    return call;
}

static bool is_internal(const char *name)
{
    return strncmp(name, BUILTIN_INTERNAL_PREFIX, strlen(BUILTIN_INTERNAL_PREFIX)) == 0;
}

static const symbol *find_in_prelude(parser *p, const identifier *name)
{
    bool is_visible = p->unit || p->state->request->sees_internals || !is_internal(name->text);
    const prelude_file *file = is_visible ? prelude_find(name->text) : NULL;
    if (!file)
        return NULL;
    program *whole = p->program;
    size_t i = 0;
    while (i < whole->loaded.count && whole->loaded.items[i] != file)
        i++;
    if (i == whole->loaded.count) {
        LIST_PUSH(p->memory, &whole->loaded, file);
        parser inner = parser_start(whole, file, preprocess_prelude(p->state, file));
        parse_file(&inner);
    }
    return find_symbol(file, name, SYMBOL_FUNCTION);
}

static _Noreturn void fail_undeclared(parser *p, const token *name)
{
    suggestion search = {.wrong = name->name->text};
    suggest_symbols(p, &search, SYMBOL_FUNCTION);
    suggest_builtins(&search);
    for (size_t i = 0; prelude_name(i); i++)
        if (!is_internal(prelude_name(i)))
            suggest(&search, prelude_name(i));
    suggest_macros(p, &search);
    parser_error(p, name->location, "call to undeclared function '%s'%s", search.wrong,
                 suggestion_text(p, &search));
}

/* The user's overloads add to a built-in of their name, where a plain function hides it. */
static bool hides_built_in(const parser *p, const function *first, expressions arguments)
{
    for (const function *f = first; f; f = f->next_overload)
        if (f->unit || !f->is_overloadable ||
            overload_cost(p, f, arguments, 1) < COST_SMALL_LITERAL)
            return true;
    return false;
}

expression *make_call(parser *p, const token *name, expressions arguments)
{
    if (arguments.count > PARSER_MAX_PARAMETERS)
        check_argument_count(p, name, PARSER_MAX_PARAMETERS, arguments.count);
    for (size_t i = 0; i < arguments.count; i++)
        arguments.items[i] = decay(p, arguments.items[i]);
    const symbol *s = find_symbol(p->unit, name->name, SYMBOL_FUNCTION);
    if (!s || !hides_built_in(p, s->function, arguments)) {
        expression *direct = make_builtin_call(p, name, arguments);
        if (direct)
            return direct;
        const symbol *built_in = find_in_prelude(p, name->name);
        s = built_in ? built_in : s;
    }
    if (!s || !s->function)
        fail_undeclared(p, name);
    return call_function(p, name, s->function, arguments);
}
