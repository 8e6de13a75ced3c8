/* Characters: UTF-8, escape sequences, and the values of character constants and strings. */
#include "compiler/front/preprocessor.h"

#include <string.h>

static bool is_character(uint32_t value)
{
    return value < NOT_A_CHARACTER && (value < 0xd800 || value > 0xdfff);
}

uint32_t utf8_read(const char **next, const char *end)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    uint32_t value = (unsigned char)*(*next)++;
    if (value < 0x80)
        return value;
    int more = value >= 0xf0 ? 3 : value >= 0xe0 ? 2 : 1;
    if (value < 0xc0 || value >= 0xf8 || end - *next < more)
        return NOT_A_CHARACTER;
    value &= 0x3fU >> more;
    for (int i = 0; i < more; i++) {
        if (((*next)[i] & 0xc0) != 0x80)
            return NOT_A_CHARACTER;
        value = value << 6 | ((*next)[i] & 0x3f);
    }
    if (value < smallest[more] || !is_character(value))
        return NOT_A_CHARACTER;
    *next += more;
    return value;
}

void utf8_append(text *out, uint32_t character)
{
    static const unsigned char lead[] = {0, 0xc0, 0xe0, 0xf0};
    size_t more = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    char bytes[4];
    for (size_t i = more; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(lead[more] | character);
    text_append(out, bytes, more + 1);
}

unsigned digit_value(char character)
{
    if (character >= '0' && character <= '9')
        return (unsigned)(character - '0');
    char lower = (char)(character | 0x20);
    return lower >= 'a' && lower <= 'f' ? (unsigned)(lower - 'a' + 10) : 16;
}

/* Reads at most `limit` digits. The value saturates. */
static uint32_t read_digits(const char **next, const char *end, unsigned base, size_t limit)
{
    uint32_t value = 0;
    for (; limit > 0 && *next < end && digit_value(**next) < base; limit--, ++*next) {
        if (value < NOT_A_CHARACTER)
            value = value * base + digit_value(**next);
    }
    return value;
}

uint32_t universal_name_read(const char **next, const char *end)
{
    const char *start = *next;
    if (end - start < 2 || start[0] != '\\' || (start[1] != 'u' && start[1] != 'U'))
        return NOT_A_CHARACTER;
    size_t count = start[1] == 'u' ? 4 : 8;
    const char *after = start + 2;
    uint32_t value = read_digits(&after, end, 16, count);
    if (after != start + 2 + count || !is_character(value))
        return NOT_A_CHARACTER;
    *next = after;
    return value;
}

/* `*next` is at a backslash, which the lexer never leaves last. */
static void append_escape(compilation *state, ir_location location, const char **next,
                          const char *end, text *out)
{
    static const char letters[] = "abefnrtv\\'\"?";
    static const char meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    char letter = (*next)[1];
    if (letter == 'u' || letter == 'U') {
        uint32_t character = universal_name_read(next, end);
        if (character == NOT_A_CHARACTER)
            front_error(state, location, "'\\%c' is not followed by a character's number", letter);
        utf8_append(out, character);
        return;
    }
    uint32_t value = (unsigned char)letter;
    *next += digit_value(letter) < 8 ? 1 : 2;
    if (digit_value(letter) < 8) {
        value = read_digits(next, end, 8, 3);
    } else if (letter == 'x') {
        if (*next == end || digit_value(**next) == 16)
            front_error(state, location, "'\\x' is not followed by a hexadecimal digit");
        value = read_digits(next, end, 16, SIZE_MAX);
    } else if (strchr(letters, letter)) {
        value = (unsigned char)meanings[strchr(letters, letter) - letters];
    } else {
        front_warning(state, location, "unknown escape sequence '\\%c'", letter);
    }
    if (value > UINT8_MAX)
        front_error(state, location, "this escape sequence does not fit in a char");
    text_append(out, &(char){(char)value}, 1);
}

void token_string_value(compilation *state, const token *string, text *bytes)
{
    const char *next = string->text + 1;
    const char *end = string->text + string->length - 1;
    text_append(bytes, "", 0);
    while (next < end) {
        if (*next == '\\')
            append_escape(state, string->location, &next, end, bytes);
        else
            text_append(bytes, next++, 1);
    }
}

int32_t token_character_value(compilation *state, const token *character)
{
    text bytes = {.memory = state->memory};
    token_string_value(state, character, &bytes);
    if (bytes.length == 0)
        front_error(state, character->location, "this character constant is empty");
    if (bytes.length == 1)
        return (int8_t)bytes.data[0];
    if (bytes.length > sizeof(int32_t))
        front_error(state, character->location, "this character constant does not fit in an int");
    front_warning(state, character->location, "this character constant has several bytes");
    uint32_t value = 0;
    for (size_t i = 0; i < bytes.length; i++)
        value = value << 8 | (unsigned char)bytes.data[i];
    return (int32_t)value;
}
