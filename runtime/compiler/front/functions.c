/* Declarations and definitions of functions, and the graph of their calls. */
#include "compiler/front/parser.h"

#include <string.h>

enum { MAX_CALL_DEPTH = 256, MAX_OVERLOADS = 256 };

static bool takes_same(const function *f, symbols parameters)
{
    if (f->parameters.count != parameters.count)
        return false;
    for (size_t i = 0; i < parameters.count; i++)
        if (!type_same(f->parameters.items[i]->type, parameters.items[i]->type))
            return false;
    return true;
}

/* A prototype in a block names a function of the file. */
static symbol *function_symbol(parser *p, const declarator *declared)
{
    symbol *s = find_symbol(p->unit, declared->name, SYMBOL_FUNCTION);
    if (s && s->kind == SYMBOL_FUNCTION)
        return s;
    if (s)
        parser_error(p, declared->location, "redefinition of '%s', which line %u declares",
                     declared->name->text, s->location.line);
    return declare_in_file(
        make_symbol(p, SYMBOL_FUNCTION, declared->name, declared->location, NULL));
}

static function *find_overload(parser *p, const declarator *declared)
{
    bool is_overloadable = p->unit || declared->attributes.is_overloadable;
    function **link = &function_symbol(p, declared)->function;
    for (size_t count = 1; *link; link = &(*link)->next_overload) {
        function *f = *link;
        bool matches = takes_same(f, declared->parameters);
        if (matches && type_same(f->result, declared->type))
            return f;
        if (matches || !is_overloadable || !f->is_overloadable)
            parser_error(p, declared->location,
                         "conflicting types for '%s', which line %u declares", f->name->text,
                         f->location.line);
        if (++count > MAX_OVERLOADS)
            parser_error(p, declared->location, "'%s' has more than %d overloads", f->name->text,
                         MAX_OVERLOADS);
    }
    *link = ARENA_NEW(p->memory, function);
    **link = (function){.name = declared->name,
                        .location = declared->location,
                        .unit = p->unit,
                        .result = type_plain(declared->type),
                        .parameters = declared->parameters,
                        .is_overloadable = is_overloadable};
    return *link;
}

function *declare_function(parser *p, const specifiers *base, const declarator *declared)
{
    if (declared->type->kind == TYPE_ARRAY || declared->type->kind == TYPE_IMAGE)
        parser_error(p, declared->location, "a function cannot return '%s'",
                     spell(p, declared->type));
    function *f = find_overload(p, declared);
    f->is_kernel |= base->is_kernel;
    f->never_inline |= declared->attributes.never_inline;
    if (declared->attributes.required_local[0])
        memcpy(f->required_local, declared->attributes.required_local, sizeof f->required_local);
    if (f->is_kernel && f->result->kind != TYPE_VOID)
        parser_error(p, declared->location, "kernel '%s' must return void", f->name->text);
    if (f->is_kernel && f->is_overloadable)
        parser_error(p, declared->location, "kernel '%s' cannot be overloadable", f->name->text);
    return f;
}

static bool is_image_type(const type *t)
{
    while (t->base)
        t = t->base;
    return t->kind == TYPE_IMAGE;
}

void check_for_image(parser *p, const type *t, const token *name)
{
    if (p->function && is_image_type(t)) {
        p->function->image_use = &name->location;
        arena_fail(p->memory, WEFT_ERROR_UNSUPPORTED, "%s", "");
    }
}

static void parse_own_body(void *data)
{
    parser *p = data;
    parse_body(p, p->function);
}

/* False if check_for_image() gave the body up. */
static bool try_body(parser *p, function *f)
{
    p->function = f;
    weft_status status = arena_run(p->memory, parse_own_body, p);
    if (status != WEFT_OK && !f->image_use) {
        char message[sizeof p->memory->message];
        memcpy(message, p->memory->message, sizeof message);
        arena_fail(p->memory, status, "%s", message);
    }
    return status == WEFT_OK;
}

static void check_signature(parser *p, function *f)
{
    if (!type_is_complete(f->result) && f->result->kind != TYPE_VOID)
        parser_error(p, f->location, "'%s' has incomplete result type '%s'", f->name->text,
                     spell(p, f->result));
    for (size_t i = 0; i < f->parameters.count; i++) {
        const symbol *parameter = f->parameters.items[i];
        if (!type_is_complete(parameter->type))
            parser_error(p, parameter->location, "parameter has incomplete type '%s'",
                         spell(p, parameter->type));
        if (is_image_type(parameter->type) && !f->image_use)
            f->image_use = &parameter->location;
    }
}

/* The bodies of the prelude wait until they are called, and one with images is passed over. */
void define_function(parser *p, function *f, const declarator *declared)
{
    if (p->function)
        parser_error(p, declared->location, "a function cannot be defined inside another");
    if (f->definition)
        parser_error(p, declared->location, "redefinition of '%s', which line %u defines",
                     f->name->text, f->location.line);
    f->location = declared->location;
    f->parameters = declared->parameters;
    f->definition = p->token;
    check_signature(p, f);

    parser after = *p;
    skip_brackets(&after);
    if (!p->unit)
        LIST_PUSH(p->memory, &p->program->definitions, f);
    if (p->unit || f->image_use || !try_body(p, f)) {
        leave_function(p);
        p->token = after.token;
        p->previous = after.previous;
        p->contracts = after.contracts;
    }
}

static void visit(program *whole, function *f, unsigned depth)
{
    if (f->unit && f->definition) {
        parser p = parser_start(whole, f->unit, f->definition);
        parse_body(&p, f);
    }
    f->is_being_visited = true;
    f->height = 1;
    for (size_t i = 0; i < f->calls.count; i++) {
        call_site call = f->calls.items[i];
        if (call.callee->is_being_visited)
            front_error(whole->state, call.location,
                        "recursion is not allowed in OpenCL C: this call leads back to '%s'",
                        call.callee->name->text);
        if (!call.callee->height && depth < MAX_CALL_DEPTH)
            visit(whole, call.callee, depth + 1);
        if (!call.callee->height || depth + call.callee->height > MAX_CALL_DEPTH)
            front_error(whole->state, call.location, "calls are nested more than %d deep",
                        MAX_CALL_DEPTH);
        if (f->height <= call.callee->height)
            f->height = call.callee->height + 1;
        if (!f->image_use)
            f->image_use = call.callee->image_use;
    }
    f->is_being_visited = false;
}

void check_calls(program *whole, function *f)
{
    if (!f->height)
        visit(whole, f, 1);
}
