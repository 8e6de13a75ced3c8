/* launch_kernel(child, global, local, arguments...), and what a kernel inherits from its children.
 */
#include "compiler/front/builtins.h"

enum { GLOBAL_SIZE, LOCAL_SIZE, FIRST_ARGUMENT };

static function *parse_child(parser *p)
{
    const token *name = p->token;
    const symbol *s = is_name(name) ? find_symbol(p->unit, name->name, SYMBOL_FUNCTION) : NULL;
    if (is_name(name) && !s) {
        suggestion search = {.wrong = name->name->text};
        suggest_symbols(p, &search, SYMBOL_FUNCTION);
        parser_error(p, name->location, "no kernel '%s' is declared before this line%s",
                     search.wrong, suggestion_text(p, &search));
    }
    if (!s || !s->function || !s->function->is_kernel)
        parser_error(p, name->location,
                     "the first argument of 'launch_kernel' must be the name of a kernel");
    advance(p);
    return s->function;
}

static uint32_t check_range(const builtin_call *call)
{
    parser *p = call->parser;
    for (size_t i = GLOBAL_SIZE; i <= LOCAL_SIZE; i++) {
        const type *t = builtin_argument(call, i);
        if (!type_is_integer(t) || t->lanes > 3)
            parser_error(p, call->arguments.items[i]->location,
                         "the %s size must be an integer, or a vector of 2 or 3, not '%s'",
                         i == GLOBAL_SIZE ? "global" : "local", spell(p, type_plain(t)));
    }
    unsigned dimensions = builtin_argument(call, GLOBAL_SIZE)->lanes;
    const expression *local = call->arguments.items[LOCAL_SIZE];
    if (local->type->lanes != dimensions && !is_null_constant(p, local))
        parser_error(p, local->location,
                     "the local size must be 0, or have as many dimensions as the global size (%u)",
                     dimensions);
    return dimensions;
}

/* Gives the number of slots that the argument takes. */
static uint64_t check_argument(builtin_call *call, const function *child, size_t index)
{
    parser *p = call->parser;
    expression **argument = &call->arguments.items[FIRST_ARGUMENT + index];
    const type *t = type_plain(child->parameters.items[index]->type);
    if (t->kind == TYPE_POINTER && type_ir(t) == IR_LOCAL) {
        if (!type_is_integer((*argument)->type) || type_is_vector((*argument)->type))
            parser_error(p, (*argument)->location,
                         "argument %zu of '%s' is a local pointer, so give its size in bytes",
                         index + 1, child->name->text);
        t = &type_size;
    }
    *argument = convert_argument(p, *argument, t, child->name, index);
    return record_slots_for(type_bytes(t));
}

static ir_node **lower_launch(lowering *l, const expression *call, ir_node ***arguments)
{
    note_feature(l, WEFT_FEATURE_DYNAMIC_PARALLELISM, call->location);
    record_writer writer = record_open(l, call, HIDDEN_LAUNCHES);
    for (size_t i = GLOBAL_SIZE; i <= LOCAL_SIZE; i++) {
        const type *t = call->operands[i]->type;
        for (unsigned axis = 0; axis < call->operands[GLOBAL_SIZE]->type->lanes; axis++)
            record_put(&writer, arguments[i][axis % t->lanes], type_is_signed(t));
    }
    for (uint32_t i = FIRST_ARGUMENT; i < call->operand_count; i++) {
        const type *t = type_plain(call->operands[i]->type);
        if (t->kind == TYPE_POINTER)
            record_put_pointer(&writer, arguments[i][0], i - FIRST_ARGUMENT);
        else if (t->record)
            copy(l, record_next(&writer, t), make_place(t, arguments[i][0]));
        else
            store(l, record_next(&writer, t), arguments[i]);
    }
    return record_close(&writer);
}

/* launch: "launch_kernel" "(" name ("," assignment)* ")" */
expression *parse_launch(parser *p, const token *name)
{
    builtin_call call = {p, name, .suffix = ""};
    expect(p, TOKEN_LEFT_PAREN);
    ir_location location = p->token->location;
    function *child = parse_child(p);
    while (consume(p, TOKEN_COMMA)) {
        expression *argument = decay(p, parse_assignment(p));
        LIST_PUSH(p->memory, &call.arguments, argument);
    }
    expect(p, TOKEN_RIGHT_PAREN);
    size_t count = child->parameters.count;
    if (call.arguments.count < FIRST_ARGUMENT || call.arguments.count - FIRST_ARGUMENT != count)
        parser_error(p, name->location,
                     "'launch_kernel' needs a global size, a local size and the %zu argument%s of "
                     "'%s'",
                     count, count == 1 ? "" : "s", child->name->text);
    uint32_t dimensions = check_range(&call);
    uint64_t slots = 1 + 2 * dimensions;
    for (size_t i = 0; i < count; i++)
        slots += check_argument(&call, child, i);
    if (p->function)
        LIST_PUSH(p->memory, &p->function->launches, ((call_site){child, location}));
    record_site site = {.child = child->name->text, .dimensions = dimensions};
    return record_finish(&call, site, slots, lower_launch);
}

typedef struct family {
    compilation *state;
    front_kernel *parent;
    LIST(function *) members;
} family;

static void join(family *all, function *f)
{
    if (f->family != all->parent && !f->unit) {
        f->family = all->parent;
        LIST_PUSH(all->state->memory, &all->members, f);
    }
}

static void adopt(family *all, call_site launch)
{
    front_kernel *parent = all->parent;
    function *child = launch.callee;
    if (!child->definition)
        front_error(all->state, launch.location, "kernel '%s' is declared but never defined",
                    child->name->text);
    if (child->image_use && !parent->refusal) {
        parent->function = NULL;
        parent->refusal = front_error_text(
            all->state, launch.location,
            "kernel '%s' launches '%s', which uses images or samplers; Weft does not support those",
            parent->name, child->name->text);
    }
    for (unsigned bit = 0; bit < COUNT_OF(parent->feature_locations); bit++)
        if ((child->kernel->features & ~parent->features) >> bit & 1)
            parent->feature_locations[bit] = child->kernel->feature_locations[bit];
    parent->features |= child->kernel->features;
    join(all, child);
}

void inherit_from_children(compilation *state, function *f, front_kernel *kernel)
{
    if (!(kernel->features & WEFT_FEATURE_DYNAMIC_PARALLELISM))
        return;
    family all = {state, kernel, {0}};
    join(&all, f);
    for (size_t i = 0; i < all.members.count; i++) {
        const function *member = all.members.items[i];
        for (size_t j = 0; j < member->calls.count; j++)
            join(&all, member->calls.items[j].callee);
        for (size_t j = 0; j < member->launches.count; j++)
            adopt(&all, member->launches.items[j]);
    }
}
