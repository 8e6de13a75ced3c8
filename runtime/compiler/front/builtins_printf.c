/* printf. The format is read and checked here, so a call only records its numbers.
 *
 * A mismatch that C compilers let through, and whose meaning is plain, is a warning. */
#include "compiler/front/builtins.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WIDTH = 4096 };

#define INTEGER_CONVERSIONS "diouxX"
#define FLOAT_CONVERSIONS "aAeEfFgG"

typedef struct conversion {
    const char *spelling;
    const char *style; /* The % with its flags, width and precision. */
    unsigned lanes;
    unsigned bytes; /* What the length modifier says, or 0 without one. */
    char letter;
} conversion;

static const char *read_format(const builtin_call *call)
{
    parser *p = call->parser;
    const expression *given = call->arguments.items[0];
    const constant *known = given->type->kind == TYPE_POINTER ? evaluate(p->program, given) : NULL;
    const ir_object *table = known ? known->object : NULL;
    if (!table || !table->data || known->bits >= table->bytes ||
        !memchr(table->data + known->bits, 0, table->bytes - known->bits))
        parser_error(p, given->location, "the format of printf must be a string literal");
    return (const char *)table->data + known->bits;
}

static const char *skip_width(const builtin_call *call, const char *next)
{
    ir_location location = call->arguments.items[0]->location;
    size_t digits = strspn(next, "0123456789");
    if (*next == '*')
        parser_error(call->parser, location,
                     "OpenCL C has no '*' in a format: write the width or precision as a number");
    if (digits && strtoull(next, NULL, 10) > MAX_WIDTH)
        parser_error(call->parser, location, "a width or precision in a format is at most %d",
                     MAX_WIDTH);
    return next + digits;
}

/* Those after "l" are C's, which kernels use too. */
static const char *read_length(const char *next, conversion *found)
{
    static const struct {
        const char *name;
        unsigned bytes;
    } lengths[] = {{"hh", 1}, {"hl", 4}, {"h", 2}, {"ll", 8},
                   {"l", 8},  {"j", 8},  {"z", 8}, {"t", 8}};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        if (strncmp(next, lengths[i].name, strlen(lengths[i].name)) == 0) {
            found->bytes = lengths[i].bytes;
            return next + strlen(lengths[i].name);
        }
    }
    return next;
}

static bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

static const char *find_fault(const conversion *c)
{
    if (!is_one_of(c->letter, INTEGER_CONVERSIONS FLOAT_CONVERSIONS "csp"))
        return "is not a conversion of OpenCL C's printf";
    if (!c->lanes)
        return "needs a vector length of 2, 3, 4, 8 or 16";
    if (is_one_of(c->letter, "csp") && (c->lanes > 1 || c->bytes))
        return "can have no vector length and no length modifier";
    if (c->lanes == 1 && c->bytes == 4)
        return "has 'hl', which is only for vectors";
    if (c->bytes == 1 && is_one_of(c->letter, FLOAT_CONVERSIONS))
        return "has 'hh', which is only for integers";
    return NULL;
}

/* conversion: "%" flag* width? ("." precision?)? ("v" lanes)? length? letter */
static conversion read_conversion(const builtin_call *call, const char *start)
{
    arena *memory = call->parser->memory;
    const char *next = skip_width(call, start + 1 + strspn(start + 1, "-+ #0"));
    if (*next == '.')
        next = skip_width(call, next + 1);
    conversion found = {.style = arena_copy(memory, start, (size_t)(next - start)), .lanes = 1};
    if (*next == 'v') {
        next++;
        unsigned lanes = type_read_lanes(&next);
        found.lanes = lanes > 1 ? lanes : 0;
        next += strspn(next, "0123456789");
    }
    next = read_length(next, &found);
    found.letter = *next;
    found.spelling = arena_copy(memory, start, (size_t)(next - start) + (*next > ' '));
    if (find_fault(&found))
        parser_error(call->parser, call->arguments.items[0]->location, "'%s' %s", found.spelling,
                     find_fault(&found));
    return found;
}

static bool is_string(const type *t)
{
    return type_ir(t) == IR_READ_ONLY && type_is_integer(t->base) && type_bytes(t->base) == 1;
}

/* What the conversion wants, if `t` is not that. */
static const char *find_mismatch(const parser *p, const conversion *c, const type *t)
{
    if (c->letter == 'p')
        return t->kind == TYPE_POINTER ? NULL : "a pointer";
    if (c->letter == 's')
        return t->kind == TYPE_POINTER && is_string(t) ? NULL : "a string literal";
    bool wants_float = is_one_of(c->letter, FLOAT_CONVERSIONS);
    bool fits = t->lanes == c->lanes && (wants_float ? type_is_float(t) : type_is_integer(t));
    if (c->lanes == 1)
        return fits ? NULL : wants_float ? "a floating-point number" : "an integer";
    if (fits && (!c->bytes || c->bytes == ir_type_bytes(type_ir(t))))
        return NULL;
    return arena_format(p->memory, "a vector of %u %s%s", c->lanes,
                        c->bytes ? arena_format(p->memory, "%u-bit ", 8 * c->bytes) : "",
                        wants_float ? "floating-point numbers" : "integers");
}

static print_piece match(parser *p, const conversion *c, const expression *argument)
{
    const type *t = type_plain(argument->type);
    const char *wanted = find_mismatch(p, c, t);
    if (wanted)
        parser_error(p, argument->location, "'%s' prints %s, not '%s'", c->spelling, wanted,
                     spell(p, t));
    bool is_integer = is_one_of(c->letter, INTEGER_CONVERSIONS);
    print_piece piece = {.conversion = c->letter, .type = type_ir(t), .lanes = c->lanes};
    piece.format = arena_format(p->memory, "%s%s%c", c->style, is_integer ? "ll" : "",
                                c->letter == 'p' ? 's' : c->letter);
    if (is_integer && c->lanes == 1) {
        piece.type = ir_integer_type(c->bytes ? c->bytes : 4);
        if (type_ir(t) == IR_I64 && !c->bytes)
            parser_warning(p, argument->location,
                           "'%s' prints only the low 32 bits of '%s'; write '%sl%c'", c->spelling,
                           spell(p, t), c->style, c->letter);
    }
    return piece;
}

static ir_node **lower_printf(lowering *l, const expression *call, ir_node ***arguments)
{
    const print_piece *pieces = l->program->sites.items[call->builtin.variant].pieces;
    record_writer writer = record_open(l, call, HIDDEN_PRINTS);
    for (size_t i = 0; pieces[i].conversion; i++) {
        for (unsigned lane = 0; lane < pieces[i].lanes; lane++) {
            ir_node *value = arguments[i + 1][lane];
            if (pieces[i].conversion == 's')
                record_put_pointer(&writer, value, 0);
            else
                record_put(&writer, value, type_is_signed(call->operands[i + 1]->type));
        }
    }
    return record_close(&writer);
}

/* Gives the text up to the next conversion, and moves to that. */
static const char *read_text(arena *memory, const char **next)
{
    text plain = {.memory = memory};
    for (;;) {
        size_t length = strcspn(*next, "%");
        bool is_escape = strncmp(*next + length, "%%", 2) == 0;
        text_append(&plain, *next, length + is_escape);
        *next += length + (is_escape ? 2 : 0);
        if (!is_escape)
            return plain.data;
    }
}

expression *check_printf(builtin_call *call)
{
    parser *p = call->parser;
    if (*call->suffix)
        return NULL;
    if (!call->arguments.count)
        builtin_count(call, 1);
    const char *next = read_format(call);
    print_piece *pieces = ARENA_ARRAY(p->memory, print_piece, call->arguments.count);
    uint64_t slots = 1;
    size_t used = 1;
    const char *before = read_text(p->memory, &next);
    for (; *next; used++, before = read_text(p->memory, &next)) {
        conversion c = read_conversion(call, next);
        if (used == call->arguments.count)
            parser_error(p, call->arguments.items[0]->location, "there is no argument for '%s'",
                         c.spelling);
        pieces[used - 1] = match(p, &c, call->arguments.items[used]);
        pieces[used - 1].text = before;
        slots += c.lanes;
        next += strlen(c.spelling);
    }
    pieces[used - 1].text = before;
    for (size_t i = used; i < call->arguments.count; i++) {
        const expression *extra = call->arguments.items[i];
        builtin_require(call, extra->type->lanes > 0);
        parser_warning(p, extra->location, "the format has no conversion for this argument");
    }
    return record_finish(call, (record_site){.pieces = pieces}, slots, lower_printf);
}
