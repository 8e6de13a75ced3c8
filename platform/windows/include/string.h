/* MinGW's <string.h>, with the functions that Linux and macOS have and it lacks. */
#ifndef PLATFORM_WINDOWS_STRING_H
#define PLATFORM_WINDOWS_STRING_H

#include_next <string.h>

#include <stdlib.h>

static inline char *strndup(const char *text, size_t most)
{
    size_t length = strnlen(text, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, text, length) : NULL;
}

static inline char *stpcpy(char *to, const char *from)
{
    size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

static inline char *strsep(char **rest, const char *separators)
{
    char *start = *rest;
    *rest = start ? strpbrk(start, separators) : NULL;
    if (*rest)
        *(*rest)++ = '\0';
    return start;
}

static inline void *memmem(const void *whole, size_t bytes, const void *part, size_t part_bytes)
{
    for (size_t start = 0; start + part_bytes <= bytes; start++)
        if (memcmp((const char *)whole + start, part, part_bytes) == 0)
            return (char *)whole + start;
    return NULL;
}

#endif
