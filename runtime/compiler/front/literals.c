/* Numbers and strings, from their spellings to values. */
#include "compiler/front/parser.h"
#include "platform/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void fail_number(parser *p, const token *number, const char *kind)
{
    parser_error(p, number->location, "invalid %s constant '%.*s'", kind,
                 number->length < 80 ? (int)number->length : 80, number->text);
}

/* Rounds once, to float or to double, whatever the process's locale. */
static double read_float(parser *p, const char *digits, bool is_single, char **end)
{
    double value;
    if (!platform_read_real(digits, is_single, &value, end))
        arena_fail(p->memory, WEFT_ERROR_MEMORY, "out of memory");
    return value;
}

/* `spelling` is in lower case. */
static expression *make_float(parser *p, const token *number, const char *spelling)
{
    bool has_double = p->unit || (!p->state->flags.single_precision_constant &&
                                  (p->state->request->features & WEFT_FEATURE_DOUBLE_PRECISION));
    char last = spelling[number->length - 1];
    bool has_suffix = last == 'f' || last == 'h' || last == 'l';
    const type *t = type_scalar(last == 'h'                  ? SCALAR_HALF
                                : last == 'f' || !has_double ? SCALAR_FLOAT
                                                             : SCALAR_DOUBLE);
    char *end;
    double value = read_float(p, spelling, t->scalar == SCALAR_FLOAT, &end);
    if (end != spelling + number->length - has_suffix ||
        (spelling[1] == 'x' && !strchr(spelling, 'p')))
        fail_number(p, number, "floating");
    uint64_t bits = ir_bits_from_double(type_ir(t), value);
    if (isinf(ir_bits_to_double(type_ir(t), bits)))
        parser_warning(p, number->location, "floating constant is too large for '%s'", spell(p, t));
    return make_constant(p, t, number->location, bits);
}

static unsigned digit_value(char c)
{
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : 16;
}

static const type *integer_type(uint64_t value, bool is_decimal, bool is_unsigned, bool is_long)
{
    if (!is_long && !is_unsigned && value <= INT32_MAX)
        return type_scalar(SCALAR_INT);
    if (!is_long && (is_unsigned || !is_decimal) && value <= UINT32_MAX)
        return type_scalar(SCALAR_UINT);
    return type_scalar(is_unsigned || value > INT64_MAX ? SCALAR_ULONG : SCALAR_LONG);
}

static expression *make_integer(parser *p, const token *number, const char *spelling)
{
    unsigned base = spelling[0] != '0' ? 10 : spelling[1] == 'x' ? 16 : spelling[1] == 'b' ? 2 : 8;
    const char *first = spelling + (base == 16 || base == 2 ? 2 : 0), *rest = first;
    uint64_t value = 0;
    for (; digit_value(*rest) < base; rest++)
        if (__builtin_mul_overflow(value, base, &value) ||
            __builtin_add_overflow(value, digit_value(*rest), &value))
            parser_error(p, number->location, "integer constant does not fit in 64 bits");

    static const char *const suffixes[] = {"", "u", "l", "ll", "ul", "ull", "lu", "llu"};
    for (size_t i = 0; rest != first && i < COUNT_OF(suffixes); i++) {
        if (strcmp(rest, suffixes[i]) == 0) {
            const type *t = integer_type(value, base == 10, strchr(rest, 'u'), strchr(rest, 'l'));
            return make_constant(p, t, number->location, value);
        }
    }
    fail_number(p, number, "integer");
}

expression *parse_number(parser *p)
{
    const token *number = advance(p);
    char *spelling = arena_copy(p->memory, number->text, number->length);
    for (char *c = spelling; *c; c++)
        if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    bool is_float = strpbrk(spelling, spelling[1] == 'x' ? ".p" : ".e");
    return is_float ? make_float(p, number, spelling) : make_integer(p, number, spelling);
}

expression *make_string(parser *p, ir_location location, const char *bytes, size_t length)
{
    const type *character =
        type_qualified(p->memory, type_scalar(SCALAR_CHAR), (qualifiers){.space = IR_READ_ONLY});
    const type *t = type_array(p->state, location, character, (int64_t)length + 1);
    symbol *table = make_symbol(p, SYMBOL_VARIABLE, NULL, location, t);
    table->is_string = true;
    table->data = arena_copy(p->memory, bytes, length);
    return make_variable(p, table, location);
}

/* string: string-literal+ */
expression *parse_string(parser *p)
{
    if (!at(p, TOKEN_STRING))
        fail_expecting(p, "a string");
    ir_location location = p->token->location;
    text bytes = {.memory = p->memory};
    while (at(p, TOKEN_STRING))
        token_string_value(p->state, advance(p), &bytes);
    return make_string(p, location, bytes.data ? bytes.data : "", bytes.length);
}
