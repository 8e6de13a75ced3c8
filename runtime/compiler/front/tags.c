/* Structs, unions and enums. */
#include "compiler/front/parser.h"

/* The tag as this scope declares it, or if `anywhere` as it is visible here. */
static symbol *find_tag(parser *p, const token *name, keyword word, bool anywhere)
{
    symbol *tag = anywhere ? find_symbol(p->unit, name->name, SYMBOL_TAG)
                           : find_in_scope(p, name->name, SYMBOL_TAG);
    if (!tag)
        return NULL;
    const record *layout = tag->type->record;
    if (word != (!layout ? KEYWORD_ENUM : layout->is_union ? KEYWORD_UNION : KEYWORD_STRUCT))
        parser_error(p, name->location, "'%s' is another kind of tag, which line %u declares",
                     name->name->text, tag->location.line);
    return tag;
}

static void check_unique(parser *p, ir_location location, const record *layout, const field *member)
{
    if (member->name) {
        if (record_find(layout, member->name) >= 0)
            parser_error(p, location, "duplicate member '%s'", member->name->text);
        return;
    }
    const record *inner = member->type->record;
    for (size_t i = 0; i < inner->fields.count; i++)
        check_unique(p, location, layout, &inner->fields.items[i]);
}

static size_t count_fields(const record *layout)
{
    size_t count = layout->fields.count;
    for (size_t i = 0; i < layout->fields.count; i++)
        if (!layout->fields.items[i].name)
            count += count_fields(layout->fields.items[i].type->record);
    return count;
}

static void add_field(parser *p, record *layout, const declarator *declared)
{
    const type *t = declared->type;
    const char *name = declared->name ? declared->name->text : "";
    if (declared->is_function)
        parser_error(p, declared->location, "field '%s' is declared as a function", name);
    if (!type_is_complete(t) && t->kind != TYPE_ARRAY)
        parser_error(p, declared->location, "field '%s' has incomplete type '%s'", name,
                     spell(p, t));
    if (t->qualifiers.space || t->kind == TYPE_IMAGE)
        parser_error(p, declared->location, "field '%s' cannot have type '%s'", name, spell(p, t));
    if (layout->fields.count && layout->fields.items[layout->fields.count - 1].type->is_unsized)
        parser_error(p, declared->location, "field '%s' follows an array without a size", name);

    field member = {.name = declared->name,
                    .type = t,
                    .least_alignment = declared->attributes.alignment,
                    .is_packed = declared->attributes.is_packed};
    check_unique(p, declared->location, layout, &member);
    LIST_PUSH(p->memory, &layout->fields, member);
    if (count_fields(layout) > TYPE_MAX_FIELDS)
        parser_error(p, declared->location, "'%s' has more than %d fields", layout->name,
                     TYPE_MAX_FIELDS);
}

/* fields: specifiers (declarator ("," declarator)*)? ";" */
static void parse_fields(parser *p, record *layout)
{
    ir_location location = p->token->location;
    specifiers base = parse_specifiers(p, false);
    if (at(p, TOKEN_SEMICOLON)) {
        if (base.type->record && base.type->record->is_anonymous)
            add_field(p, layout,
                      &(declarator){
                          .location = location, .type = base.type, .attributes = base.attributes});
        else
            parser_warning(p, location, "declaration does not declare a field");
    } else {
        do {
            declarator declared = parse_declarator(p, &base, !at(p, TOKEN_COLON));
            if (at(p, TOKEN_COLON))
                parser_error(p, p->token->location, "bit-fields are not allowed in OpenCL C");
            add_field(p, layout, &declared);
        } while (consume(p, TOKEN_COMMA));
    }
    if (!at(p, TOKEN_RIGHT_BRACE))
        expect(p, TOKEN_SEMICOLON);
}

static const type *find_record(parser *p, const token *word, const token *name)
{
    bool declares = at(p, TOKEN_LEFT_BRACE) || at(p, TOKEN_SEMICOLON);
    const symbol *tag = name ? find_tag(p, name, keyword_of(word), !declares) : NULL;
    if (tag)
        return tag->type;
    const char *full_name =
        arena_format(p->memory, "%s %s", word->name->text, name ? name->name->text : "(unnamed)");
    const type *t = type_record(p->memory, full_name, keyword_of(word) == KEYWORD_UNION);
    t->record->is_anonymous = !name;
    if (name)
        declare(p, make_symbol(p, SYMBOL_TAG, name->name, name->location, t));
    return t;
}

/* record: ("struct" | "union") attributes (name | name? "{" fields* "}" attributes) */
const type *parse_record(parser *p)
{
    const token *word = advance(p);
    attributes attached = {0};
    parse_attributes(p, &attached);
    const token *name = at(p, TOKEN_LEFT_BRACE) ? NULL : expect_name(p);
    const type *t = find_record(p, word, name);
    if (!consume(p, TOKEN_LEFT_BRACE))
        return t;

    record *layout = t->record;
    if (layout->is_defined)
        parser_error(p, word->location, "redefinition of '%s'", layout->name);
    layout->is_defined = true;
    while (!consume(p, TOKEN_RIGHT_BRACE))
        if (!consume(p, TOKEN_SEMICOLON))
            parse_fields(p, layout);
    parse_attributes(p, &attached);
    layout->packing = word->packing;
    record_lay_out(p->state, word->location, layout, attached.is_packed, attached.alignment);
    return t;
}

/* The first integer type from `element` on that holds the range. */
static const type *type_holding(scalar element, int64_t least, int64_t most)
{
    for (; element < SCALAR_LONG; element++) {
        const type *t = type_scalar(element);
        int64_t count = INT64_C(1) << 8 * type_bytes(t);
        int64_t first = type_is_signed(t) ? -count / 2 : 0;
        if (least >= first && most < first + count)
            break;
    }
    return type_scalar(element);
}

/* enumerator: name attributes ("=" constant)? */
static int64_t parse_enumerator(parser *p, int64_t value)
{
    const token *name = expect_name(p);
    parse_attributes(p, &(attributes){0});
    if (consume(p, TOKEN_ASSIGN))
        value = parse_integer_constant(p, "an enumerator's value");
    if (value < INT32_MIN || value > UINT32_MAX)
        parser_error(p, name->location, "the value of '%s' does not fit in 32 bits",
                     name->name->text);
    const type *t = type_holding(SCALAR_INT, value, value);
    constant *known = ARENA_NEW(p->memory, constant);
    known->bits = (uint32_t)value;
    declare(p, make_symbol(p, SYMBOL_ENUMERATOR, name->name, name->location, t))->value = known;
    return value;
}

/* enum: "enum" attributes (name | name? "{" enumerator ("," enumerator)* ","? "}" attributes) */
const type *parse_enum(parser *p)
{
    advance(p);
    attributes attached = {0};
    parse_attributes(p, &attached);
    const token *name = at(p, TOKEN_LEFT_BRACE) ? NULL : expect_name(p);
    if (name && !at(p, TOKEN_LEFT_BRACE)) {
        const symbol *tag = find_tag(p, name, KEYWORD_ENUM, true);
        if (!tag)
            parser_error(p, name->location, "'enum %s' is not defined", name->name->text);
        return tag->type;
    }

    advance(p);
    int64_t value = -1, least = 0, most = 0;
    do {
        value = parse_enumerator(p, value + 1);
        least = value < least ? value : least;
        most = value > most ? value : most;
    } while (consume(p, TOKEN_COMMA) && !at(p, TOKEN_RIGHT_BRACE));
    expect(p, TOKEN_RIGHT_BRACE);
    parse_attributes(p, &attached);

    const type *t = type_holding(attached.is_packed ? SCALAR_CHAR : SCALAR_INT, least, most);
    if (attached.alignment)
        t = type_aligned(p->memory, t, attached.alignment);
    if (name)
        declare(p, make_symbol(p, SYMBOL_TAG, name->name, name->location, t));
    return t;
}
