/* The calling thread's error message, and the checks that many calls start with. */
#ifndef WEFT_CORE_ERROR_H
#define WEFT_CORE_ERROR_H

#include "compiler/support/arena.h"

void error_set(const char *format, ...) PRINTF_LIKE(1, 2);

/* Adds to the message. What does not fit is dropped. */
void error_append(const char *format, ...) PRINTF_LIKE(1, 2);

/* Each sets the message and has a failing status as its value. */
#define FAIL(status, ...) (error_set(__VA_ARGS__), (status))
#define FAIL_MEMORY() FAIL(WEFT_ERROR_MEMORY, "out of memory")
#define FAIL_NULL(parameter) FAIL(WEFT_ERROR_ARGUMENT, "%s: `%s` is NULL", __func__, #parameter)

/* Returns a failing status to the caller. Only for functions that own nothing at that point. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        weft_status tried = (call);                                                                \
        if (tried != WEFT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* Copies a struct that starts with its size into one of `bytes` bytes. Fields that it lacks become
 * zero, and those that this build does not know are dropped. */
void sized_copy(void *to, size_t bytes, const void *from);

/* The same for a struct from an application, which may be NULL. An unset size is an error, and so
 * is an unknown field that is in use. */
weft_status sized_read(void *to, size_t bytes, const void *from, const char *type_name);

#endif
