/* The expression of an #if, by precedence climbing over 64-bit numbers. */
#include "compiler/front/preprocessor.h"

typedef struct number {
    uint64_t bits;
    bool is_unsigned;
} number;

typedef struct condition {
    compilation *state;
    const token *next;
    unsigned depth;
    unsigned unevaluated; /* Enclosing operands whose value does not matter. */
} condition;

enum { LOWEST_PRECEDENCE = 1, CONDITIONAL_PRECEDENCE = 2, UNARY_PRECEDENCE = 13 };

static const unsigned char precedences[TOKEN_KIND_COUNT] = {[TOKEN_COMMA] = LOWEST_PRECEDENCE,
                                                            [TOKEN_QUESTION] =
                                                                CONDITIONAL_PRECEDENCE,
                                                            [TOKEN_LOGICAL_OR] = 3,
                                                            [TOKEN_LOGICAL_AND] = 4,
                                                            [TOKEN_BAR] = 5,
                                                            [TOKEN_CARET] = 6,
                                                            [TOKEN_AMPERSAND] = 7,
                                                            [TOKEN_EQUAL] = 8,
                                                            [TOKEN_NOT_EQUAL] = 8,
                                                            [TOKEN_LESS] = 9,
                                                            [TOKEN_GREATER] = 9,
                                                            [TOKEN_LESS_EQUAL] = 9,
                                                            [TOKEN_GREATER_EQUAL] = 9,
                                                            [TOKEN_SHIFT_LEFT] = 10,
                                                            [TOKEN_SHIFT_RIGHT] = 10,
                                                            [TOKEN_PLUS] = 11,
                                                            [TOKEN_MINUS] = 11,
                                                            [TOKEN_STAR] = 12,
                                                            [TOKEN_SLASH] = 12,
                                                            [TOKEN_PERCENT] = 12};

static number read_expression(condition *self, unsigned precedence);

static number truth(bool holds)
{
    return (number){holds, false};
}

static bool is_negative(number value)
{
    return !value.is_unsigned && (int64_t)value.bits < 0;
}

static _Noreturn void fail_expecting(const condition *self, const char *wanted)
{
    const token *found = self->next;
    if (found->kind == TOKEN_END)
        front_error(self->state, found->location, "expected %s at the end of the condition",
                    wanted);
    front_error(self->state, found->location, "expected %s in the condition, but found '%.*s'",
                wanted, (int)found->length, found->text);
}

static void expect(condition *self, token_kind kind, const char *wanted)
{
    if (self->next->kind != kind)
        fail_expecting(self, wanted);
    self->next++;
}

static number read_integer(condition *self)
{
    const char *next = self->next->text;
    const char *end = next + self->next->length;
    unsigned base = *next == '0' ? 8 : 10;
    if (end - next > 2 && *next == '0' && ((next[1] | 0x20) == 'x' || (next[1] | 0x20) == 'b')) {
        base = (next[1] | 0x20) == 'x' ? 16 : 2;
        next += 2;
    }
    const char *digits = next;
    number value = {0};
    for (; next < end && digit_value(*next) < base; next++) {
        if (__builtin_mul_overflow(value.bits, base, &value.bits) ||
            __builtin_add_overflow(value.bits, digit_value(*next), &value.bits))
            front_error(self->state, self->next->location, "this number does not fit in 64 bits");
    }
    bool has_digits = next != digits;
    for (unsigned long_count = 0; next < end; next++) {
        if ((*next | 0x20) == 'u' && !value.is_unsigned)
            value.is_unsigned = true;
        else if ((*next | 0x20) != 'l' || ++long_count > 2)
            break;
    }
    if (next != end || !has_digits)
        fail_expecting(self, "an integer");
    value.is_unsigned = value.is_unsigned || value.bits > INT64_MAX;
    self->next++;
    return value;
}

/* operand = number | character | name | "(" expression ")" | ( "+" | "-" | "~" | "!" ) operand */
static number read_operand(condition *self)
{
    const token *first = self->next;
    token_kind kind = first->kind;
    if (kind == TOKEN_NUMBER)
        return read_integer(self);
    if (kind == TOKEN_IDENTIFIER && first[1].kind == TOKEN_LEFT_PAREN)
        front_error(self->state, first->location,
                    "'%s' is not a macro, so a condition cannot call it", first->name->text);
    if (kind == TOKEN_IDENTIFIER)
        return truth(token_is(self->next++, "true"));
    if (kind == TOKEN_CHARACTER)
        return (number){(uint64_t)token_character_value(self->state, self->next++), false};
    if (kind == TOKEN_LEFT_PAREN) {
        self->next++;
        number value = read_expression(self, LOWEST_PRECEDENCE);
        expect(self, TOKEN_RIGHT_PAREN, "')'");
        return value;
    }
    if (kind != TOKEN_PLUS && kind != TOKEN_MINUS && kind != TOKEN_TILDE && kind != TOKEN_NOT)
        fail_expecting(self, "a value");
    self->next++;
    number value = read_expression(self, UNARY_PRECEDENCE);
    if (kind == TOKEN_NOT)
        return truth(value.bits == 0);
    if (kind != TOKEN_PLUS)
        value.bits = kind == TOKEN_MINUS ? 0 - value.bits : ~value.bits;
    return value;
}

static uint64_t divide(const condition *self, const token *symbol, number a, number b)
{
    bool wants_rest = symbol->kind == TOKEN_PERCENT;
    if (b.bits == 0 && !self->unevaluated)
        front_error(self->state, symbol->location, "the condition divides by zero");
    if (b.bits == 0)
        return 0;
    if (a.is_unsigned || b.is_unsigned)
        return wants_rest ? a.bits % b.bits : a.bits / b.bits;
    if (b.bits == UINT64_MAX)
        return wants_rest ? 0 : 0 - a.bits;
    int64_t x = (int64_t)a.bits;
    int64_t y = (int64_t)b.bits;
    return (uint64_t)(wants_rest ? x % y : x / y);
}

/* A negative count shifts the other way. */
static number shift(number value, number count, bool to_left)
{
    uint64_t distance = is_negative(count) ? 0 - count.bits : count.bits;
    uint64_t fill = is_negative(value) ? UINT64_MAX : 0;
    if (to_left != is_negative(count))
        value.bits = distance < 64 ? value.bits << distance : 0;
    else
        value.bits = fill ^ (distance < 64 ? (value.bits ^ fill) >> distance : 0);
    return value;
}

static bool is_less(number a, number b)
{
    return a.is_unsigned || b.is_unsigned ? a.bits < b.bits : (int64_t)a.bits < (int64_t)b.bits;
}

static number apply(const condition *self, const token *symbol, number a, number b)
{
    bool is_unsigned = a.is_unsigned || b.is_unsigned;
    switch (symbol->kind) {
    case TOKEN_LOGICAL_OR:
        return truth(a.bits || b.bits);
    case TOKEN_LOGICAL_AND:
        return truth(a.bits && b.bits);
    case TOKEN_BAR:
        return (number){a.bits | b.bits, is_unsigned};
    case TOKEN_CARET:
        return (number){a.bits ^ b.bits, is_unsigned};
    case TOKEN_AMPERSAND:
        return (number){a.bits & b.bits, is_unsigned};
    case TOKEN_EQUAL:
        return truth(a.bits == b.bits);
    case TOKEN_NOT_EQUAL:
        return truth(a.bits != b.bits);
    case TOKEN_LESS:
        return truth(is_less(a, b));
    case TOKEN_GREATER:
        return truth(is_less(b, a));
    case TOKEN_LESS_EQUAL:
        return truth(!is_less(b, a));
    case TOKEN_GREATER_EQUAL:
        return truth(!is_less(a, b));
    case TOKEN_SHIFT_LEFT:
    case TOKEN_SHIFT_RIGHT:
        return shift(a, b, symbol->kind == TOKEN_SHIFT_LEFT);
    case TOKEN_PLUS:
        return (number){a.bits + b.bits, is_unsigned};
    case TOKEN_MINUS:
        return (number){a.bits - b.bits, is_unsigned};
    case TOKEN_STAR:
        return (number){a.bits * b.bits, is_unsigned};
    case TOKEN_SLASH:
    case TOKEN_PERCENT:
        return (number){divide(self, symbol, a, b), is_unsigned};
    default:
        return b;
    }
}

static number read_guarded(condition *self, unsigned precedence, bool matters)
{
    self->unevaluated += !matters;
    number value = read_expression(self, precedence);
    self->unevaluated -= !matters;
    return value;
}

static number read_choice(condition *self, bool first_is_chosen)
{
    number first = read_guarded(self, LOWEST_PRECEDENCE, first_is_chosen);
    expect(self, TOKEN_COLON, "':'");
    number second = read_guarded(self, CONDITIONAL_PRECEDENCE, !first_is_chosen);
    return (number){first_is_chosen ? first.bits : second.bits,
                    first.is_unsigned || second.is_unsigned};
}

/* Reads operators of at least `precedence`. */
static number read_expression(condition *self, unsigned precedence)
{
    if (self->depth++ > PREPROCESSOR_MAX_NESTING)
        front_error(self->state, self->next->location,
                    "the condition nests too deeply: the limit is %d", PREPROCESSOR_MAX_NESTING);
    number left = read_operand(self);
    while (precedences[self->next->kind] >= precedence) {
        const token *symbol = self->next++;
        bool is_decided = symbol->kind == (left.bits ? TOKEN_LOGICAL_OR : TOKEN_LOGICAL_AND);
        if (symbol->kind == TOKEN_QUESTION)
            left = read_choice(self, left.bits != 0);
        else
            left = apply(self, symbol, left,
                         read_guarded(self, precedences[symbol->kind] + 1U, !is_decided));
    }
    self->depth--;
    return left;
}

bool condition_evaluate(preprocessor *self, const token_list *line)
{
    token_list expanded = {0};
    self->in_condition = true;
    macro_expand(self, line->items, line->count - 1, &expanded);
    self->in_condition = false;
    LIST_PUSH(self->memory, &expanded, line->items[line->count - 1]);

    condition reader = {.state = self->state, .next = expanded.items};
    number value = read_expression(&reader, LOWEST_PRECEDENCE);
    expect(&reader, TOKEN_END, "an operator");
    return value.bits != 0;
}
