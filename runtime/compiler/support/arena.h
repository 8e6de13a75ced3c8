/* The memory of one compilation, and the way out of it.
 *
 * Everything is allocated from an arena and freed with it, so an error needs no clean-up: it jumps
 * straight back to arena_run(). Code that runs under arena_run() must own nothing else. */
#ifndef WEFT_COMPILER_ARENA_H
#define WEFT_COMPILER_ARENA_H

#include "platform/system.h"

#include <weft/weft.h>

#include <setjmp.h>
#include <stdarg.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF_LIKE(text, first) PLATFORM_PRINTF(text, first)

/* Touching this much takes under a second, and a build, a finished kernel and LLVM fit in 1 GiB. */
enum { ARENA_MAX_BYTES = 384 << 20 };

/* A zeroed arena is ready for use. */
typedef struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
    size_t bytes;
    jmp_buf *escape;
    weft_status status;
    char message[2048]; /* Why arena_run() failed. */
} arena;

/* Calls `work`, and returns WEFT_OK or the status given to arena_fail(). Calls may nest. */
weft_status arena_run(arena *memory, void (*work)(void *data), void *data);

_Noreturn void arena_fail(arena *memory, weft_status status, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Frees everything. The message stays readable. */
void arena_free(arena *memory);

/* Zeroed memory for any type. Never NULL: running out, or passing ARENA_MAX_BYTES, fails. */
void *arena_allocate(arena *memory, size_t count, size_t size) __attribute__((returns_nonnull));
#define ARENA_NEW(memory, type) ((type *)arena_allocate(memory, 1, sizeof(type)))
#define ARENA_ARRAY(memory, type, count) ((type *)arena_allocate(memory, count, sizeof(type)))

/* A copy of `bytes` bytes with a zero byte after them. */
void *arena_copy(arena *memory, const void *data, size_t bytes);
char *arena_format(arena *memory, const char *format, ...) PRINTF_LIKE(2, 3);

/* A growing array. A zeroed one is empty. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends `item`, which is evaluated last and must not change the list. */
#define LIST_PUSH(memory, list, item)                                                              \
    do {                                                                                           \
        (list)->items = arena_grow(memory, (list)->items, (list)->count, &(list)->capacity,        \
                                   sizeof(__typeof__(*(list)->items)));                            \
        (list)->items[(list)->count] = (item);                                                     \
        (list)->count++;                                                                           \
    } while (0)

/* Makes room for one more item after `count`. */
void *arena_grow(arena *memory, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* A growing string. Set `memory` and leave the rest zero. */
typedef struct text {
    arena *memory;
    char *data; /* Ends with a zero byte; NULL until the first append. */
    size_t length, capacity;
} text;

void text_append(text *out, const char *data, size_t length);
void text_print(text *out, const char *format, ...) PRINTF_LIKE(2, 3);
void text_print_list(text *out, const char *format, va_list arguments) PRINTF_LIKE(2, 0);

#endif
