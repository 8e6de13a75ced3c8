/* The types of expressions that reach into something: pointers, members, swizzles and subscripts.
 * Also vector literals, which are the reverse of swizzles. */
#include "compiler/front/lower.h"
#include "compiler/front/parser.h"

#include <inttypes.h>
#include <string.h>

expression *make_address(parser *p, ir_location location, expression *operand)
{
    if (operand->kind == EXPRESSION_SWIZZLE || operand->kind == EXPRESSION_LANE)
        parser_error(p, location, "cannot take the address of a vector's component");
    if (!expression_is_lvalue(operand))
        parser_error(p, location, "cannot take the address of a temporary value of type '%s'",
                     spell(p, operand->type));
    const type *pointer = type_pointer(p->state, location, operand->type);
    expression *e = make_expression(p, EXPRESSION_ADDRESS, pointer, location, &operand, 1);
    e->is_dynamic |=
        operand->kind == EXPRESSION_VARIABLE && type_space(operand->type) != IR_READ_ONLY;
    return e;
}

expression *make_dereference(parser *p, ir_location location, expression *pointer)
{
    pointer = decay(p, pointer);
    if (pointer->type->kind != TYPE_POINTER || pointer->type->base->kind == TYPE_VOID)
        parser_error(p, location, "cannot dereference a value of type '%s'",
                     spell(p, type_plain(pointer->type)));
    return make_expression(p, EXPRESSION_DEREFERENCE, pointer->type->base, location, &pointer, 1);
}

/* A part of an lvalue is as const and volatile as the whole, and in the same address space. */
static const type *type_of_part(parser *p, const expression *whole, const type *part)
{
    return type_qualified(p->memory, part, whole->type->qualifiers);
}

static expression *make_swizzle(parser *p, ir_location location, expression *vector,
                                const uint8_t *lanes, unsigned count)
{
    const expression *inner = vector->kind == EXPRESSION_SWIZZLE ? vector : NULL;
    const type *t = type_of_part(p, vector, type_number(vector->type->scalar, count));
    expression *e =
        make_expression(p, EXPRESSION_SWIZZLE, t, location, inner ? inner->operands : &vector, 1);
    for (unsigned i = 0; i < count; i++)
        e->lanes[i] = lanes[i] >= vector->type->lanes ? SWIZZLE_NO_LANE
                      : inner                         ? inner->lanes[lanes[i]]
                                                      : lanes[i];
    return e;
}

/* Reads .lo, .hi, .even or .odd. Gives the number of lanes, or 0 for another name. */
static unsigned read_half(const char *name, unsigned available, uint8_t *lanes)
{
    unsigned count = (available + 1) / 2;
    bool is_odd = strcmp(name, "odd") == 0, is_high = strcmp(name, "hi") == 0;
    bool alternates = is_odd || strcmp(name, "even") == 0;
    if (!alternates && !is_high && strcmp(name, "lo") != 0)
        return 0;
    for (unsigned i = 0; i < count; i++)
        lanes[i] = alternates ? 2 * i + is_odd : i + is_high * count;
    return count;
}

/* Reads .xyzw, .rgba or .s0123. */
static unsigned read_components(parser *p, const type *t, const token *name, uint8_t *lanes)
{
    const char *letters = name->name->text;
    const char *alphabet = strchr("rgba", letters[0]) ? "rgba" : "xyzw";
    if (letters[0] == 's' || letters[0] == 'S') {
        alphabet = "0123456789abcdefABCDEF";
        letters++;
    }
    size_t count = strlen(letters);
    if (strspn(letters, alphabet) != count || !type_number(t->scalar, (unsigned)count))
        parser_error(p, name->location, "invalid vector component name '%s'", name->name->text);
    for (size_t i = 0; i < count; i++) {
        ptrdiff_t lane = strchr(alphabet, letters[i]) - alphabet;
        lanes[i] = (uint8_t)(lane < 16 ? lane : lane - 6);
        if (lanes[i] >= t->lanes)
            parser_error(p, name->location, "'%s' has no component '%c'", spell(p, type_plain(t)),
                         letters[i]);
    }
    return (unsigned)count;
}

static void suggest_fields(suggestion *search, const record *layout)
{
    for (size_t i = 0; i < layout->fields.count; i++) {
        const field *member = &layout->fields.items[i];
        if (member->name)
            suggest(search, member->name->text);
        else
            suggest_fields(search, member->type->record);
    }
}

size_t find_field(parser *p, const type *t, const token *name)
{
    int index = record_find(t->record, name->name);
    if (index < 0) {
        suggestion search = {.wrong = name->name->text};
        suggest_fields(&search, t->record);
        parser_error(p, name->location, "no member named '%s' in '%s'%s", search.wrong,
                     t->record->name, suggestion_text(p, &search));
    }
    return (size_t)index;
}

expression *make_member(parser *p, expression *base, const token *name)
{
    const type *t = base->type;
    if (type_is_vector(t)) {
        uint8_t lanes[IR_MAX_WIDE];
        unsigned count = read_half(name->name->text, t->lanes, lanes);
        if (!count)
            count = read_components(p, t, name, lanes);
        return make_swizzle(p, name->location, base, lanes, count);
    }
    if (!t->record)
        parser_error(p, name->location, "'%s' is not a struct, a union or a vector%s",
                     spell(p, type_plain(t)), t->base ? "; did you mean '->'?" : "");
    if (!type_is_complete(t))
        parser_error(p, name->location, "'%s' is incomplete here", t->record->name);

    const field *member = &t->record->fields.items[find_field(p, t, name)];
    const type *part = type_of_part(p, base, member->type);
    expression *e = make_expression(p, EXPRESSION_MEMBER, part, name->location, &base, 1);
    e->bits = member->offset;
    return member->name ? e : make_member(p, e, name);
}

static expression *make_lane(parser *p, ir_location location, expression *vector, expression *index)
{
    int64_t lane;
    if (evaluate_integer(p->program, index, &lane)) {
        if (lane < 0 || lane >= vector->type->lanes)
            parser_error(p, index->location, "'%s' has no component %" PRId64,
                         spell(p, type_plain(vector->type)), lane);
        return make_swizzle(p, location, vector, &(uint8_t){(uint8_t)lane}, 1);
    }
    const type *t = type_of_part(p, vector, type_scalar(vector->type->scalar));
    expression *e =
        make_expression(p, EXPRESSION_LANE, t, location, (expression *[]){vector, index}, 2);
    e->is_dynamic = true;
    return e;
}

expression *make_subscript(parser *p, ir_location location, expression *base, expression *index)
{
    if (index->type->base && !base->type->base)
        return make_subscript(p, location, index, base);
    if (!base->type->base && !type_is_vector(base->type))
        parser_error(p, location, "'%s' is not an array, a pointer or a vector",
                     spell(p, type_plain(base->type)));
    if (!type_is_integer(index->type) || type_is_vector(index->type))
        parser_error(p, index->location, "a subscript must be an integer, not '%s'",
                     spell(p, type_plain(index->type)));
    if (type_is_vector(base->type))
        return make_lane(p, location, base, index);
    return make_dereference(p, base->location, make_binary(p, TOKEN_PLUS, location, base, index));
}

expression *make_vector(parser *p, ir_location location, const type *t, expressions parts)
{
    size_t lanes = 0;
    for (size_t i = 0; i < parts.count; i++) {
        const type *given = parts.items[i]->type;
        const type *needed = type_number(t->scalar, type_is_vector(given) ? given->lanes : 1);
        parts.items[i] = convert_implicitly(p, parts.items[i], needed, "in a vector literal");
        lanes += needed->lanes;
    }
    if (lanes != t->lanes)
        parser_error(p, location, "a '%s' literal needs %u components, but has %zu",
                     spell(p, type_plain(t)), t->lanes, lanes);
    return make_expression(p, EXPRESSION_VECTOR, type_plain(t), location, parts.items, parts.count);
}
