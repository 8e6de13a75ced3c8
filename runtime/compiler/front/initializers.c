/* Initialisers. Nested lists, with or without their braces, become a flat list of parts. */
#include "compiler/front/parser.h"

/* An aggregate, and the element or field of it that comes next. */
typedef struct level {
    const type *type;
    uint64_t offset, index;
} level;

typedef struct filling {
    initializer *result;
    LIST(level) path; /* From the variable to the innermost open aggregate. */
    uint64_t covered; /* Bytes that parts have set. */
    uint64_t end;     /* Of the furthest part. */
    bool has_designators;
} filling;

static level *innermost(const filling *fill)
{
    return &fill->path.items[fill->path.count - 1];
}

static bool is_full(const level *open)
{
    if (open->type->record)
        return open->index >= open->type->record->fields.count;
    return !open->type->is_unsized && open->index >= open->type->length;
}

static level next_child(const level *open)
{
    if (!open->type->record)
        return (level){open->type->base, open->offset + open->index * type_bytes(open->type->base),
                       0};
    const field *member = &open->type->record->fields.items[open->index];
    return (level){member->type, open->offset + member->offset, 0};
}

static void step(level *open)
{
    const record *layout = open->type->record;
    open->index = layout && layout->is_union ? layout->fields.count : open->index + 1;
}

static void descend(parser *p, filling *fill)
{
    level child = next_child(innermost(fill));
    if (child.type->is_unsized)
        parser_error(p, p->token->location, "an array field without a size cannot be initialized");
    LIST_PUSH(p->memory, &fill->path, child);
}

static void add_part(parser *p, filling *fill, const type *t, uint64_t offset,
                     const expression *value)
{
    LIST_PUSH(p->memory, &fill->result->parts, ((initializer_part){t, offset, value}));
    fill->covered += type_bytes(t);
    if (fill->end < offset + type_bytes(t))
        fill->end = offset + type_bytes(t);
}

/* Initialising a thing again clears what its earlier initialiser set. */
static void clear_again(parser *p, filling *fill, level child)
{
    if (child.offset < fill->end)
        add_part(p, fill, child.type, child.offset, NULL);
}

static bool is_string_for(const type *t, const expression *value)
{
    return t->kind == TYPE_ARRAY && type_is_scalar_number(t->base) &&
           (t->base->scalar == SCALAR_CHAR || t->base->scalar == SCALAR_UCHAR) &&
           value->kind == EXPRESSION_VARIABLE && value->symbol->is_string;
}

/* Gives the string's length with its zero, which is dropped if only that does not fit. */
static uint64_t add_string(parser *p, filling *fill, level array, expression *string)
{
    uint64_t length = string->type->length, kept = length;
    if (!array.type->is_unsized && array.type->length < length)
        kept = array.type->length;
    if (kept + 1 < length)
        parser_error(p, string->location, "the string is too long for '%s'", spell(p, array.type));
    clear_again(p, fill, array);
    const type *copied = type_array(p->state, string->location, array.type->base, (int64_t)kept);
    add_part(p, fill, copied, array.offset, string);
    return length;
}

/* A value without braces goes to the first thing inside the next child that it can initialise. */
static void add_value(parser *p, filling *fill, expression *value)
{
    for (;;) {
        level child = next_child(innermost(fill));
        if (is_string_for(child.type, value) && !child.type->is_unsized) {
            add_string(p, fill, child, value);
            return;
        }
        if (!type_is_aggregate(child.type) ||
            (child.type->record && child.type->record == value->type->record)) {
            add_part(p, fill, child.type, child.offset,
                     convert_implicitly(p, value, child.type, "in an initializer"));
            return;
        }
        descend(p, fill);
        if (is_full(innermost(fill)))
            parser_error(p, value->location, "an empty aggregate needs its own braces");
    }
}

/* designator: "[" constant "]" | "." name */
static void parse_designator(parser *p, filling *fill)
{
    const token *sign = advance(p);
    level *open = innermost(fill);
    if (open->type->kind != (sign->kind == TOKEN_DOT ? TYPE_RECORD : TYPE_ARRAY))
        parser_error(p, sign->location, "this designator does not fit type '%s'",
                     spell(p, open->type));
    if (sign->kind == TOKEN_LEFT_BRACKET) {
        open->index = (uint64_t)parse_integer_constant(p, "an array designator");
        if (is_full(open) || open->index > TYPE_MAX_BYTES)
            parser_error(p, sign->location, "array designator is outside '%s'",
                         spell(p, open->type));
        expect(p, TOKEN_RIGHT_BRACKET);
        return;
    }
    const token *name = expect_name(p);
    for (;; open = innermost(fill)) {
        open->index = find_field(p, open->type, name);
        if (open->type->record->fields.items[open->index].name)
            return;
        descend(p, fill);
    }
}

static bool at_designator(const parser *p)
{
    return at(p, TOKEN_DOT) || at(p, TOKEN_LEFT_BRACKET);
}

/* designation: (designator+ "=")?
 * Moves to what the next item initialises. The braces' own level is the first `depth` deep. */
static void parse_designation(parser *p, filling *fill, size_t depth)
{
    if (at_designator(p)) {
        fill->has_designators = true;
        fill->path.count = depth;
        for (parse_designator(p, fill); at_designator(p); parse_designator(p, fill))
            descend(p, fill);
        expect(p, TOKEN_ASSIGN);
        return;
    }
    while (is_full(innermost(fill))) {
        if (fill->path.count == depth)
            parser_error(p, p->token->location, "too many initializers for '%s'",
                         spell(p, innermost(fill)->type));
        fill->path.count--;
        step(innermost(fill));
    }
}

static uint64_t parse_list(parser *p, filling *fill);

/* item: list | "{" value "}" | assignment */
static void parse_item(parser *p, filling *fill)
{
    level child = next_child(innermost(fill));
    if (!at(p, TOKEN_LEFT_BRACE)) {
        add_value(p, fill, parse_assignment(p));
    } else if (type_is_aggregate(child.type)) {
        clear_again(p, fill, child);
        descend(p, fill);
        parse_list(p, fill);
    } else {
        add_part(p, fill, child.type, child.offset, parse_value_initializer(p, child.type));
    }
}

/* list: "{" (designation item ("," designation item)* ","?)? "}"
 * Fills and closes the innermost level. Gives the number of elements that it reached. */
static uint64_t parse_list(parser *p, filling *fill)
{
    size_t depth = fill->path.count;
    uint64_t length = 0;
    nest(p);
    expect(p, TOKEN_LEFT_BRACE);
    const type *t = innermost(fill)->type;
    if (at(p, TOKEN_STRING) && t->kind == TYPE_ARRAY && type_is_scalar_number(t->base) &&
        type_bytes(t->base) == 1) {
        length = add_string(p, fill, *innermost(fill), parse_string(p));
        consume(p, TOKEN_COMMA);
    } else {
        while (!at(p, TOKEN_RIGHT_BRACE)) {
            parse_designation(p, fill, depth);
            if (length <= fill->path.items[depth - 1].index)
                length = fill->path.items[depth - 1].index + 1;
            parse_item(p, fill);
            step(innermost(fill));
            if (!consume(p, TOKEN_COMMA))
                break;
        }
    }
    expect(p, TOKEN_RIGHT_BRACE);
    unnest(p);
    fill->path.count = depth - 1;
    return length;
}

/* value: assignment | "{" (assignment ("," assignment)* ","?)? "}"
 * Lanes that are left out are zero. */
expression *parse_value_initializer(parser *p, const type *t)
{
    if (!at(p, TOKEN_LEFT_BRACE))
        return convert_implicitly(p, parse_assignment(p), t, "in an initializer");
    ir_location location = advance(p)->location;
    expressions parts = {0};
    size_t lanes = 0;
    while (!at(p, TOKEN_RIGHT_BRACE)) {
        if (lanes >= t->lanes)
            parser_error(p, p->token->location, "too many initializers for '%s'", spell(p, t));
        expression *part = decay(p, parse_assignment(p));
        LIST_PUSH(p->memory, &parts, part);
        lanes += type_is_vector(part->type) ? part->type->lanes : 1;
        if (!consume(p, TOKEN_COMMA))
            break;
    }
    expect(p, TOKEN_RIGHT_BRACE);
    expression *zero = make_constant(p, type_scalar(SCALAR_INT), location, 0);
    if (!type_is_vector(t))
        return convert_implicitly(p, parts.count ? parts.items[0] : zero, t, "in an initializer");
    for (; lanes < t->lanes; lanes++)
        LIST_PUSH(p->memory, &parts, zero);
    return make_vector(p, location, t, parts);
}

/* initializer: list | string | value */
void parse_initializer(parser *p, symbol *variable)
{
    const type *t = variable->type;
    filling fill = {.result = ARENA_NEW(p->memory, initializer)};
    level whole = {t, 0, 0};
    uint64_t length = 0;
    if (type_is_aggregate(t) && at(p, TOKEN_LEFT_BRACE)) {
        LIST_PUSH(p->memory, &fill.path, whole);
        length = parse_list(p, &fill);
    } else if (t->kind == TYPE_ARRAY) {
        expression *value = parse_assignment(p);
        if (!is_string_for(t, value))
            parser_error(p, value->location, "an array's initializer must be a list in braces");
        length = add_string(p, &fill, whole, value);
    } else {
        add_part(p, &fill, t, 0, parse_value_initializer(p, t));
    }
    if (t->is_unsized)
        variable->type = type_array(p->state, variable->location, t->base, (int64_t)length);
    fill.result->leaves_gaps = fill.has_designators || fill.covered < type_bytes(variable->type);
    variable->initializer = fill.result;
}
