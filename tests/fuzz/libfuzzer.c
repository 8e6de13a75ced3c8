/* libFuzzer's entry points.
 *
 * Nearly every change to a byte of source or JSON ends in a syntax error. So most changes to text
 * keep its grammar: they exchange a word, a number, an operator or what is in brackets for another
 * of the input's, or copy a line. A word may also become one of the file $FUZZ_WORDS. */
#include "tests/fuzz/target.h"

#include "platform/files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t bytes, size_t capacity);

/* This runs for every input, and its coverage would say nothing of Weft. */
#define UNWATCHED __attribute__((no_sanitize("coverage", "address", "undefined")))

typedef struct span {
    const char *at;
    size_t bytes;
} span;

typedef enum piece { WORD, NUMBER, OPERATOR, BRACKETS, LINE, PIECE_COUNT } piece;

static const fuzz_target *target;
static span vocabulary;

int LLVMFuzzerInitialize(const int *count, char ***words)
{
    (void)count, (void)words;
    target = fuzz_chosen_target();
    const char *path = getenv("FUZZ_WORDS");
    char *text = NULL;
    PROMISE(!path || platform_read_file(path, 1 << 20, &text, &vocabulary.bytes) == 0, path);
    vocabulary.at = text;
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes)
{
    target->run(data, bytes);
    return 0;
}

UNWATCHED static bool continues(piece kind, char letter)
{
    if (kind == LINE)
        return letter != '\n';
    if (kind == OPERATOR)
        return letter && strchr("+-*/%<>=!&|^~", letter);
    return isalnum((unsigned char)letter) || letter == '_' || (kind == NUMBER && letter == '.');
}

/* The length of the piece that starts at `start`, or 0 if none does. */
UNWATCHED static size_t measure(span text, size_t start, piece kind)
{
    const char *first = text.at + start, *next = first, *end = text.at + text.bytes;
    if (kind == BRACKETS) {
        int depth = 0;
        do {
            depth += (*next == '(' || *next == '[' || *next == '{') -
                     (*next == ')' || *next == ']' || *next == '}');
        } while (++next < end && depth > 0);
        return depth == 0 && next > first + 1 ? (size_t)(next - first) : 0;
    }
    if ((start && continues(kind, first[-1])) ||
        (kind <= NUMBER && (kind == NUMBER) != (isdigit((unsigned char)*first) != 0)))
        return 0;
    while (next < end && continues(kind, *next))
        next++;
    return (size_t)(next - first) + (kind == LINE && next < end);
}

/* Empty if there is none. */
UNWATCHED static span pick(span text, piece kind, unsigned *seed)
{
    size_t origin = (size_t)rand_r(seed);
    for (size_t step = 0; step < text.bytes; step++) {
        size_t start = (origin + step) % text.bytes, bytes = measure(text, start, kind);
        if (bytes)
            return (span){text.at + start, bytes};
    }
    return (span){text.at, 0};
}

UNWATCHED static span pick_replacement(span text, piece kind, unsigned *seed)
{
    static const char edges[] =
        "0 1 2 3 4 7 8 16 31 32 33 63 64 65 127 128 255 256 1024 4096 65535 65536 2147483647 "
        "2147483648 4294967295 4294967296 9223372036854775807 18446744073709551615 0.0 0.5f 1e38 "
        "1e308 + - * / % << >> < <= == != & | ^ && || = += -= *= /= %= <<= >>= ++ -- ~ !";
    if (rand_r(seed) % 2 == 0 && (kind == NUMBER || kind == OPERATOR))
        text = (span){edges, sizeof edges - 1};
    else if (rand_r(seed) % 2 == 0 && kind == WORD && vocabulary.bytes)
        text = vocabulary;
    return pick(text, kind, seed);
}

UNWATCHED size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t bytes, size_t capacity,
                                         unsigned seed)
{
    if (!target->is_text || rand_r(&seed) % 4 == 0)
        return LLVMFuzzerMutate(data, bytes, capacity);
    char *copy = fuzz_text(data, bytes);
    span text = {copy, bytes};
    piece kind = (piece)(rand_r(&seed) % PIECE_COUNT);
    span old = pick(text, kind, &seed), new = pick_replacement(text, kind, &seed);
    if (kind == LINE && rand_r(&seed) % 3 == 0)
        new.bytes = 0;
    else if (kind == LINE)
        old.bytes = 0;
    size_t before = (size_t)(old.at - copy), after = bytes - before - old.bytes;
    if (before + new.bytes + after <= capacity) {
        memcpy(data + before, new.at, new.bytes);
        memcpy(data + before + new.bytes, old.at + old.bytes, after);
        bytes = before + new.bytes + after;
    }
    free(copy);
    return bytes;
}
