/* The words at the start of a declaration: its type, qualifiers and storage class. */
#include "compiler/front/parser.h"

bool starts_type(const parser *p, const token *t)
{
    keyword word = keyword_of(t);
    return word ? word <= KEYWORD_KERNEL : find_type(p, t) != NULL;
}

static void check_spaces(parser *p, ir_type a, ir_type b)
{
    if (a && b && a != b)
        parser_error(p, p->previous->location, "a type cannot be both '%s' and '%s'", space_name(a),
                     space_name(b));
}

/* qualifier: "const" | "volatile" | "restrict" | address-space | attributes */
bool parse_qualifier(parser *p, qualifiers *found, attributes *attached)
{
    keyword word = keyword_of(p->token);
    if (word == KEYWORD_ATTRIBUTE) {
        parse_attributes(p, attached);
        return true;
    }
    if (word < KEYWORD_CONST || word > KEYWORD_HINT)
        return false;
    advance(p);
    found->is_const |= word == KEYWORD_CONST;
    found->is_volatile |= word == KEYWORD_VOLATILE;
    if (word >= KEYWORD_PRIVATE && word <= KEYWORD_CONSTANT) {
        ir_type space = IR_PRIVATE + (word - KEYWORD_PRIVATE);
        check_spaces(p, found->space, space);
        found->space = space;
    }
    return true;
}

const type *apply_qualifiers(parser *p, const type *t, qualifiers added)
{
    check_spaces(p, t->qualifiers.space, added.space);
    return type_qualified(p->memory, t, added);
}

/* The words of a basic type, which may come in any order. */
typedef struct basic_words {
    keyword base; /* void, char, int, float or double. */
    keyword size; /* short or long. */
    keyword sign;
} basic_words;

static bool has_words(basic_words words)
{
    return words.base || words.size || words.sign;
}

/* False if the words no longer make a type. "long long" is long. */
static bool add_word(basic_words *words, keyword word)
{
    keyword *slot = word == KEYWORD_SHORT || word == KEYWORD_LONG ? &words->size
                    : word >= KEYWORD_SIGNED                      ? &words->sign
                                                                  : &words->base;
    if (*slot && (*slot != word || word != KEYWORD_LONG))
        return false;
    *slot = word;
    if (!words->base || words->base == KEYWORD_INT)
        return true;
    return !words->size && (!words->sign || words->base == KEYWORD_CHAR);
}

static const type *basic_type(basic_words words)
{
    if (words.base == KEYWORD_VOID)
        return &type_void;
    if (words.base == KEYWORD_FLOAT || words.base == KEYWORD_DOUBLE)
        return type_scalar(words.base == KEYWORD_FLOAT ? SCALAR_FLOAT : SCALAR_DOUBLE);
    scalar element = words.base == KEYWORD_CHAR    ? SCALAR_CHAR
                     : words.size == KEYWORD_SHORT ? SCALAR_SHORT
                     : words.size == KEYWORD_LONG  ? SCALAR_LONG
                                                   : SCALAR_INT;
    return type_scalar(element + (words.sign == KEYWORD_UNSIGNED));
}

/* typeof: "__typeof__" "(" (type-name | expression) ")" */
static const type *parse_typeof(parser *p)
{
    advance(p);
    expect(p, TOKEN_LEFT_PAREN);
    const type *t = starts_type(p, p->token) ? parse_type_name(p) : parse_expression(p)->type;
    expect(p, TOKEN_RIGHT_PAREN);
    return type_plain(t);
}

void fail_unknown_type(parser *p)
{
    if (!is_name(p->token))
        fail_expecting(p, "a type");
    const identifier *name = p->token->name;
    const symbol *tag = find_symbol(p->unit, name, SYMBOL_TAG);
    if (tag)
        parser_error(p, p->token->location, "must use '%s %s' to refer to this type",
                     !tag->type->record            ? "enum"
                     : tag->type->record->is_union ? "union"
                                                   : "struct",
                     name->text);

    suggestion search = {.wrong = name->text};
    suggest_symbols(p, &search, SYMBOL_TYPEDEF);
    for (size_t i = 0; i < p->state->identifiers.count; i++) {
        const identifier *word = p->state->identifiers.items[i];
        if (word->keyword && word->keyword <= KEYWORD_RETURN)
            suggest(&search, word->text);
    }
    suggest(&search, "size_t");
    for (scalar element = 0; element < SCALAR_COUNT; element++)
        for (unsigned lanes = 1; lanes <= IR_MAX_WIDE; lanes++)
            if (type_number(element, lanes))
                suggest(&search, spell(p, type_number(element, lanes)));
    parser_error(p, p->token->location, "unknown type name '%s'%s", name->text,
                 suggestion_text(p, &search));
}

/* storage: "typedef" | "static" | "extern" | "kernel" */
static void parse_storage(parser *p, specifiers *found, bool is_allowed)
{
    keyword word = keyword_of(p->token);
    if (!is_allowed || (found->storage && word != KEYWORD_KERNEL))
        parser_error(p, p->token->location, "'%s' is not allowed here", p->token->name->text);
    advance(p);
    if (word == KEYWORD_KERNEL)
        found->is_kernel = true;
    else
        found->storage = word;
}

/* type-specifier: basic-word | record | enum | typeof | typedef-name
 * After one type, a typedef's name is the thing being declared. */
static bool parse_type_specifier(parser *p, const type **named, basic_words *words)
{
    keyword word = keyword_of(p->token);
    bool has_type = *named || has_words(*words);
    if (!word) {
        if (has_type)
            return false;
        *named = find_type(p, p->token);
        if (*named)
            check_for_image(p, *named, advance(p));
        return *named;
    }
    if (word > KEYWORD_TYPEOF)
        return false;
    if (*named || (word <= KEYWORD_UNSIGNED ? !add_word(words, word) : has_type))
        parser_error(p, p->token->location, "cannot combine '%s' with the type before it%s",
                     p->token->name->text,
                     p->previous->kind == TOKEN_RIGHT_BRACE ? "; is a ';' missing?" : "");
    if (word <= KEYWORD_UNSIGNED)
        advance(p);
    else if (word == KEYWORD_TYPEOF)
        *named = parse_typeof(p);
    else
        *named = word == KEYWORD_ENUM ? parse_enum(p) : parse_record(p);
    return true;
}

/* specifiers: (storage | qualifier | type-specifier)+ */
specifiers parse_specifiers(parser *p, bool allows_storage)
{
    specifiers found = {0};
    qualifiers added = {0};
    basic_words words = {0};
    const type *named = NULL;
    nest(p);
    for (;;) {
        keyword word = keyword_of(p->token);
        if (word >= KEYWORD_TYPEDEF && word <= KEYWORD_KERNEL)
            parse_storage(p, &found, allows_storage);
        else if (!parse_qualifier(p, &added, &found.attributes) &&
                 !parse_type_specifier(p, &named, &words))
            break;
    }
    unnest(p);
    if (!named && !has_words(words))
        fail_unknown_type(p);
    found.type = apply_qualifiers(p, named ? named : basic_type(words), added);
    return found;
}
