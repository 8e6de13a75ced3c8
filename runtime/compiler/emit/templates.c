/* Fills in the templates that dialect.h describes. */
#include "compiler/emit/emitter.h"

#include <math.h>
#include <string.h>

static bool is_word(ir_name word, const char *name)
{
    return strlen(name) == word.length && memcmp(word.start, name, word.length) == 0;
}

/* NULL if the word is not a type. */
static const char *type_word(emitter *e, ir_name word, const emit_arguments *arguments)
{
    const struct {
        const char *plain, *with_sign;
        ir_type type;
    } words[] = {{"type", "signed", arguments->type},
                 {"result", "signed_result", arguments->result},
                 {"u32", "s32", IR_I32},
                 {"u64", "s64", IR_I64}};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (is_word(word, words[i].plain))
            return emit_type(e, words[i].type);
        if (is_word(word, words[i].with_sign))
            return emit_signed_type(e, words[i].type);
    }
    return NULL;
}

static const char *operand_text(emitter *e, const emit_arguments *arguments, int index)
{
    return arguments->texts[index] ? arguments->texts[index]
                                   : emit_value(e, arguments->values[index]);
}

static const char *signed_text(emitter *e, const emit_arguments *arguments, int index)
{
    if (!arguments->texts[index])
        return emit_signed_value(e, arguments->values[index]);
    return emit_cast_to(e, emit_signed_type(e, arguments->type), arguments->texts[index]);
}

static const char *shift_count(emitter *e, const emit_arguments *arguments)
{
    unsigned mask = ir_type_bits(arguments->type) - 1;
    if (!arguments->texts[1] && arguments->values[1]->op == IR_CONSTANT)
        return arena_format(e->memory, "%u", (unsigned)(arguments->values[1]->bits & mask));
    const char *count = operand_text(e, arguments, 1);
    if (arguments->type != IR_I32)
        count = emit_cast_to(e, emit_type(e, IR_I32), count);
    return arena_format(e->memory, "%s & %uu", emit_operand(e, count), mask);
}

static const char *power_of_two(emitter *e, ir_type type, unsigned exponent)
{
    return emit_number(e, type, ir_bits_from_double(type, ldexp(1, (int)exponent)));
}

static const char *value_word(emitter *e, ir_name word, const emit_arguments *arguments)
{
    if (word.length == 1)
        return operand_text(e, arguments, word.start[0] - '0');
    if (word.length == 2)
        return signed_text(e, arguments, word.start[1] - '0');
    if (is_word(word, "count"))
        return shift_count(e, arguments);
    if (is_word(word, "negated"))
        return emit_number(
            e, arguments->type,
            -(uint64_t)ir_bits_to_signed(arguments->type, arguments->values[1]->bits));
    if (is_word(word, "bits"))
        return arena_format(e->memory, "%u", ir_type_bits(arguments->type));
    unsigned width = ir_type_bits(arguments->result);
    if (is_word(word, "sign"))
        return emit_number(e, arguments->result, UINT64_C(1) << (width - 1));
    if (is_word(word, "range") || is_word(word, "half_range"))
        return power_of_two(e, arguments->type, is_word(word, "range") ? width : width - 1);
    arena_fail(e->memory, WEFT_ERROR_INTERNAL, "a dialect uses the unknown word $%.*s",
               (int)word.length, word.start);
}

/* Whether any expression can stand between the text so far and `next` without parentheses. */
static bool is_delimited(const text *out, const char *next)
{
    size_t length = out->length;
    while (length && out->data[length - 1] == ' ')
        length--;
    return (!length || strchr("([{,", out->data[length - 1])) &&
           strchr(")]},;", next[strspn(next, " ")]);
}

static const char *closing_parenthesis(const char *open)
{
    for (int depth = 0;; open++) {
        depth += (*open == '(') - (*open == ')');
        if (!depth)
            return open;
    }
}

/* Writes the word at `at`, and returns where the template goes on. */
static const char *replace_word(emitter *e, text *out, const char *at,
                                const emit_arguments *arguments)
{
    ir_name word = {at, 0};
    for (; ir_is_name_character(*at); at++)
        word.length++;
    const char *replacement = type_word(e, word, arguments);
    if (replacement && *at == '(') {
        const char *end = closing_parenthesis(at);
        const char *inside = arena_copy(e->memory, at + 1, (size_t)(end - at - 1));
        replacement = emit_cast_to(e, replacement, emit_template(e, inside, arguments));
        at = end + 1;
    } else if (is_word(word, "space")) {
        replacement = arguments->space;
        at += *at == ' ';
    } else if (!replacement) {
        replacement = value_word(e, word, arguments);
        if (!is_delimited(out, at))
            replacement = emit_operand(e, replacement);
    }
    text_print(out, "%s", replacement);
    return at;
}

const char *emit_template(emitter *e, const char *pattern, const emit_arguments *arguments)
{
    text out = {.memory = e->memory};
    for (;;) {
        size_t plain = strcspn(pattern, "$");
        text_append(&out, pattern, plain);
        if (!pattern[plain])
            return out.data;
        pattern = replace_word(e, &out, pattern + plain + 1, arguments);
    }
}
