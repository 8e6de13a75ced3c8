/* The built-in functions that are written in OpenCL C, as source text inside the library. */
#ifndef WEFT_COMPILER_PRELUDE_H
#define WEFT_COMPILER_PRELUDE_H

#include <stddef.h>

typedef struct prelude_file {
    const char *name;
    const char *source;
    size_t source_bytes;
} prelude_file;

/* The one file that defines every overload of `name`, or NULL. A file always has the same address.
 * Names that start with "__weft_" are found too. */
const prelude_file *prelude_find(const char *name);

/* Lists the names that prelude_find() knows, in order. NULL past the last. */
const char *prelude_name(size_t index);

/* The index, sorted by name, as embed.awk writes it. */
typedef struct prelude_entry {
    const char *name;
    const prelude_file *file;
} prelude_entry;

extern const prelude_entry prelude_entries[];
extern const size_t prelude_entry_count;

#endif
