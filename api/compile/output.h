/* The text of a generated file, and the names in it. */
#ifndef API_COMPILE_OUTPUT_H
#define API_COMPILE_OUTPUT_H

#include "api/formats/format.h"

/* Start it as {0}. Once memory has run out it stays failed, so only the end needs a check. */
typedef struct generated {
    encoded file;
    bool has_failed;
} generated;

void generated_append(generated *out, const char *text, size_t bytes);
PRINTF_LIKE(2) void generated_print(generated *out, const char *pattern, ...);

/* Adds all of `from`, and frees that. */
void generated_take(generated *out, generated *from);

/* What to put after the name of a field: "_" if C, C++ or their usual headers reserve it. */
const char *name_suffix(const char *name);

/* Whether `name` is a C identifier in ASCII. */
bool name_is_identifier(const char *name);

#endif
