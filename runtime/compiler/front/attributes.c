/* __attribute__((...)). */
#include "compiler/front/parser.h"

#include <string.h>

/* Ignoring these changes no result. */
static const char *const hints[] = {"always_inline",
                                    "const",
                                    "convergent",
                                    "deprecated",
                                    "endian",
                                    "fallthrough",
                                    "may_alias",
                                    "noduplicate",
                                    "nonnull",
                                    "nosvm",
                                    "nothrow",
                                    "opencl_unroll_hint",
                                    "pure",
                                    "unused",
                                    "used",
                                    "vec_type_hint",
                                    "work_group_size_hint",
                                    NULL};

/* Ignoring these would give a type another meaning. */
static const char *const refused[] = {"address_space", "cleanup",     "ext_vector_type",
                                      "mode",          "vector_size", NULL};

static bool is_listed(const char *const *list, const char *name)
{
    while (*list && strcmp(*list, name) != 0)
        list++;
    return *list;
}

/* "__packed__" is "packed". */
static const char *bare_name(parser *p, const identifier *name)
{
    if (name->length > 4 && strncmp(name->text, "__", 2) == 0 &&
        strcmp(name->text + name->length - 2, "__") == 0)
        return arena_copy(p->memory, name->text + 2, name->length - 4);
    return name->text;
}

/* alignment: ("(" constant ")")? */
static uint32_t parse_alignment(parser *p)
{
    if (!consume(p, TOKEN_LEFT_PAREN))
        return type_alignment(type_number(SCALAR_LONG, 16));
    ir_location location = p->token->location;
    int64_t alignment = parse_integer_constant(p, "an alignment");
    if (alignment < 1 || alignment > TYPE_MAX_ALIGNMENT || (alignment & (alignment - 1)))
        parser_error(p, location, "an alignment must be a power of two, at most %d",
                     TYPE_MAX_ALIGNMENT);
    expect(p, TOKEN_RIGHT_PAREN);
    return (uint32_t)alignment;
}

/* group-size: "(" constant "," constant "," constant ")" */
static void parse_group_size(parser *p, uint32_t sizes[3])
{
    for (size_t i = 0; i < 3; i++) {
        expect(p, i ? TOKEN_COMMA : TOKEN_LEFT_PAREN);
        ir_location location = p->token->location;
        int64_t size = parse_integer_constant(p, "a work-group size");
        if (size < 1 || size > INT32_MAX)
            parser_error(p, location, "a work-group size must be from 1 to %d", INT32_MAX);
        sizes[i] = (uint32_t)size;
    }
    expect(p, TOKEN_RIGHT_PAREN);
}

/* attribute: identifier ("(" anything ")")? */
static void parse_attribute(parser *p, attributes *found)
{
    const token *word = advance(p);
    const char *name = bare_name(p, word->name);
    if (strcmp(name, "aligned") == 0) {
        uint32_t alignment = parse_alignment(p);
        if (found->alignment < alignment)
            found->alignment = alignment;
    } else if (strcmp(name, "reqd_work_group_size") == 0) {
        parse_group_size(p, found->required_local);
    } else if (strcmp(name, "packed") == 0) {
        found->is_packed = true;
    } else if (strcmp(name, "noinline") == 0) {
        found->never_inline = true;
    } else if (strcmp(name, "overloadable") == 0) {
        found->is_overloadable = true;
    } else if (is_listed(refused, name)) {
        parser_error(p, word->location, "attribute '%s' is not supported", name);
    } else {
        if (!is_listed(hints, name))
            parser_warning(p, word->location, "unknown attribute '%s' ignored", name);
        if (at(p, TOKEN_LEFT_PAREN))
            skip_brackets(p);
    }
}

/* attributes: ("__attribute__" "(" "(" attribute? ("," attribute?)* ")" ")")* */
void parse_attributes(parser *p, attributes *found)
{
    while (consume_keyword(p, KEYWORD_ATTRIBUTE)) {
        expect(p, TOKEN_LEFT_PAREN);
        expect(p, TOKEN_LEFT_PAREN);
        do {
            if (at(p, TOKEN_IDENTIFIER))
                parse_attribute(p, found);
        } while (consume(p, TOKEN_COMMA));
        expect(p, TOKEN_RIGHT_PAREN);
        expect(p, TOKEN_RIGHT_PAREN);
    }
}
