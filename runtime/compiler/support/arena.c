#include "compiler/support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 << 10 };

/* The fuzzers' ASan sees only whole chunks, unless each allocation has a poisoned gap after it. */
#ifdef WEFT_FUZZING
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(start, bytes) ((void)0)
enum { GAP_BYTES = 0 };
#endif

struct arena_chunk {
    struct arena_chunk *next;
    max_align_t data[];
};

weft_status arena_run(arena *memory, void (*work)(void *data), void *data)
{
    jmp_buf escape;
    jmp_buf *outer = memory->escape;
    memory->escape = &escape;
    if (setjmp(escape) == 0) {
        work(data);
        memory->status = WEFT_OK;
    }
    memory->escape = outer;
    return memory->status;
}

void arena_fail(arena *memory, weft_status status, const char *format, ...)
{
    /* The arguments may include the previous message. */
    char message[sizeof memory->message];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(memory->message, message, sizeof message);
    memory->status = status;
    longjmp(*memory->escape, 1);
}

void arena_free(arena *memory)
{
    while (memory->chunks) {
        struct arena_chunk *chunk = memory->chunks;
        memory->chunks = chunk->next;
        free(chunk);
    }
    memory->next = memory->end = NULL;
    memory->bytes = 0;
}

static _Noreturn void fail_too_large(arena *memory)
{
    arena_fail(memory, WEFT_ERROR_COMPILE,
               "the program is too large: compiling it needs over %d MiB", ARENA_MAX_BYTES >> 20);
}

static char *add_chunk(arena *memory, size_t bytes)
{
    if (bytes > ARENA_MAX_BYTES - memory->bytes)
        fail_too_large(memory);
    struct arena_chunk *chunk = calloc(1, sizeof *chunk + bytes);
    if (!chunk)
        arena_fail(memory, WEFT_ERROR_MEMORY, "out of memory while compiling");
    chunk->next = memory->chunks;
    memory->chunks = chunk;
    memory->bytes += bytes;
    return (char *)chunk->data;
}

static char *take(arena *memory, size_t bytes)
{
    if (bytes > CHUNK_BYTES / 4)
        return add_chunk(memory, bytes);
    if (!memory->next || bytes > (size_t)(memory->end - memory->next)) {
        memory->next = add_chunk(memory, CHUNK_BYTES);
        memory->end = memory->next + CHUNK_BYTES;
    }
    char *result = memory->next;
    memory->next += bytes;
    return result;
}

void *arena_allocate(arena *memory, size_t count, size_t size)
{
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > ARENA_MAX_BYTES)
        fail_too_large(memory);
    size_t taken = (bytes + GAP_BYTES + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    char *result = take(memory, taken);
    ASAN_POISON_MEMORY_REGION(result + bytes, taken - bytes);
    return result;
}

void *arena_copy(arena *memory, const void *data, size_t bytes)
{
    void *copy = arena_allocate(memory, bytes + 1, 1);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

char *arena_format(arena *memory, const char *format, ...)
{
    text out = {.memory = memory};
    va_list arguments;
    va_start(arguments, format);
    text_print_list(&out, format, arguments);
    va_end(arguments);
    return out.data;
}

void *arena_grow(arena *memory, void *items, size_t count, size_t *capacity, size_t size)
{
    if (items && count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *grown = arena_allocate(memory, *capacity, size);
    return items ? memcpy(grown, items, count * size) : grown;
}

static void text_reserve(text *out, size_t more)
{
    if (out->data && out->length + more < out->capacity)
        return;
    out->capacity = 2 * out->length + more + 32;
    char *grown = arena_allocate(out->memory, out->capacity, 1);
    out->data = out->data ? memcpy(grown, out->data, out->length) : grown;
}

void text_append(text *out, const char *data, size_t length)
{
    text_reserve(out, length);
    memcpy(out->data + out->length, data, length);
    out->length += length;
    out->data[out->length] = '\0';
}

void text_print_list(text *out, const char *format, va_list arguments)
{
    text_reserve(out, 0);
    va_list first_try;
    va_copy(first_try, arguments);
    size_t room = out->capacity - out->length;
    size_t length = (size_t)vsnprintf(out->data + out->length, room, format, first_try);
    va_end(first_try);
    if (length >= room) {
        text_reserve(out, length);
        (void)vsnprintf(out->data + out->length, length + 1, format, arguments);
    }
    out->length += length;
}

void text_print(text *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_print_list(out, format, arguments);
    va_end(arguments);
}
