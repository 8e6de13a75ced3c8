/* The parser's view of the tokens: keywords, looking ahead, and what was expected. */
#include "compiler/front/parser.h"

#include <string.h>

static const struct {
    const char *spelling;
    keyword word;
} keywords[] = {
    {"void", KEYWORD_VOID},
    {"char", KEYWORD_CHAR},
    {"short", KEYWORD_SHORT},
    {"int", KEYWORD_INT},
    {"long", KEYWORD_LONG},
    {"float", KEYWORD_FLOAT},
    {"double", KEYWORD_DOUBLE},
    {"signed", KEYWORD_SIGNED},
    {"unsigned", KEYWORD_UNSIGNED},
    {"struct", KEYWORD_STRUCT},
    {"union", KEYWORD_UNION},
    {"enum", KEYWORD_ENUM},
    {"__typeof", KEYWORD_TYPEOF},
    {"__typeof__", KEYWORD_TYPEOF},
    {"const", KEYWORD_CONST},
    {"__const", KEYWORD_CONST},
    {"volatile", KEYWORD_VOLATILE},
    {"__volatile__", KEYWORD_VOLATILE},
    {"private", KEYWORD_PRIVATE},
    {"__private", KEYWORD_PRIVATE},
    {"local", KEYWORD_LOCAL},
    {"__local", KEYWORD_LOCAL},
    {"global", KEYWORD_GLOBAL},
    {"__global", KEYWORD_GLOBAL},
    {"constant", KEYWORD_CONSTANT},
    {"__constant", KEYWORD_CONSTANT},
    {"restrict", KEYWORD_HINT},
    {"__restrict", KEYWORD_HINT},
    {"__restrict__", KEYWORD_HINT},
    {"inline", KEYWORD_HINT},
    {"__inline", KEYWORD_HINT},
    {"__inline__", KEYWORD_HINT},
    {"auto", KEYWORD_HINT},
    {"register", KEYWORD_HINT},
    {"read_only", KEYWORD_HINT},
    {"__read_only", KEYWORD_HINT},
    {"write_only", KEYWORD_HINT},
    {"__write_only", KEYWORD_HINT},
    {"read_write", KEYWORD_HINT},
    {"__read_write", KEYWORD_HINT},
    {"__attribute", KEYWORD_ATTRIBUTE},
    {"__attribute__", KEYWORD_ATTRIBUTE},
    {"typedef", KEYWORD_TYPEDEF},
    {"static", KEYWORD_STATIC},
    {"extern", KEYWORD_EXTERN},
    {"kernel", KEYWORD_KERNEL},
    {"__kernel", KEYWORD_KERNEL},
    {"if", KEYWORD_IF},
    {"else", KEYWORD_ELSE},
    {"while", KEYWORD_WHILE},
    {"do", KEYWORD_DO},
    {"for", KEYWORD_FOR},
    {"switch", KEYWORD_SWITCH},
    {"case", KEYWORD_CASE},
    {"default", KEYWORD_DEFAULT},
    {"break", KEYWORD_BREAK},
    {"continue", KEYWORD_CONTINUE},
    {"goto", KEYWORD_GOTO},
    {"return", KEYWORD_RETURN},
    {"sizeof", KEYWORD_SIZEOF},
    {"_Alignof", KEYWORD_ALIGNOF},
    {"__alignof", KEYWORD_ALIGNOF},
    {"__alignof__", KEYWORD_ALIGNOF},
    {"vec_step", KEYWORD_VEC_STEP},
    {"_Static_assert", KEYWORD_STATIC_ASSERT},
    {"true", KEYWORD_TRUE},
    {"false", KEYWORD_FALSE},
    {"__func__", KEYWORD_FUNCTION_NAME},
    {"__asm", KEYWORD_ASM},
    {"__asm__", KEYWORD_ASM},
};

void register_keywords(compilation *state)
{
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        const char *spelling = keywords[i].spelling;
        compilation_intern(state, spelling, strlen(spelling))->keyword = keywords[i].word;
    }
}

static bool is_pragma(const token *t)
{
    return t->kind == TOKEN_CONTRACT_ON || t->kind == TOKEN_CONTRACT_OFF;
}

static void obey_pragmas(parser *p)
{
    for (; is_pragma(p->token); p->token++)
        p->contracts = p->token->kind == TOKEN_CONTRACT_ON;
}

parser parser_start(program *whole, const prelude_file *unit, const token *first)
{
    parser p = {.program = whole,
                .state = whole->state,
                .memory = whole->state->memory,
                .unit = unit,
                .token = first,
                .previous = first,
                .contracts = !unit};
    obey_pragmas(&p);
    return p;
}

const token *advance(parser *p)
{
    p->previous = p->token;
    if (!at(p, TOKEN_END))
        p->token++;
    obey_pragmas(p);
    return p->previous;
}

const token *peek(const parser *p)
{
    const token *next = at(p, TOKEN_END) ? p->token : p->token + 1;
    while (is_pragma(next))
        next++;
    return next;
}

bool consume(parser *p, token_kind kind)
{
    return at(p, kind) && advance(p);
}

bool consume_keyword(parser *p, keyword word)
{
    return keyword_of(p->token) == word && advance(p);
}

/* What is missing at the end of a line is reported there, and not at the next line's start. */
void fail_expecting(parser *p, const char *what)
{
    ir_location location = p->token->location;
    const token *last = p->previous;
    if (!p->unit && (last->location.line != location.line || at(p, TOKEN_END))) {
        location = last->location;
        if (location.column + (size_t)last->length <= UINT16_MAX)
            location.column += last->length;
    }
    if (at(p, TOKEN_END))
        parser_error(p, location, "expected %s at the end of the file", what);
    parser_error(p, location, "expected %s before '%.*s'", what,
                 p->token->length < 40 ? (int)p->token->length : 40, p->token->text);
}

const token *expect(parser *p, token_kind kind)
{
    if (!at(p, kind))
        fail_expecting(p, arena_format(p->memory, "'%s'", token_kind_text(kind)));
    return advance(p);
}

const token *expect_name(parser *p)
{
    /* In "int local = 1", the name has already been taken for a qualifier. */
    keyword before = keyword_of(p->previous);
    bool was_taken = !p->token->name && before >= KEYWORD_PRIVATE && before <= KEYWORD_KERNEL;
    const token *word = was_taken ? p->previous : p->token;
    if (keyword_of(word))
        parser_error(p, word->location, "expected a name, but '%s' is a keyword", word->name->text);
    if (!is_name(p->token))
        fail_expecting(p, "a name");
    return advance(p);
}

void skip_brackets(parser *p)
{
    bool contracts = p->contracts;
    const token *first = advance(p);
    token_kind closing = first->kind == TOKEN_LEFT_BRACE ? TOKEN_RIGHT_BRACE : TOKEN_RIGHT_PAREN;
    for (size_t open = 1; open; advance(p)) {
        p->contracts = contracts;
        if (at(p, TOKEN_END))
            parser_error(p, first->location, "this '%s' is never closed",
                         token_kind_text(first->kind));
        open += at(p, first->kind);
        open -= at(p, closing);
    }
}

void nest(parser *p)
{
    if (++p->nesting > PARSER_MAX_NESTING)
        parser_error(p, p->token->location, "code is nested more than %d levels deep",
                     PARSER_MAX_NESTING);
}

void unnest(parser *p)
{
    p->nesting--;
}
