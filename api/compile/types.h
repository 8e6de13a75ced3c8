/* The host's types for what kernels take. */
#ifndef API_COMPILE_TYPES_H
#define API_COMPILE_TYPES_H

#include "api/compile/output.h"

#include <weft/weft.h>

/* The types that a header has defined so far. Start it with only the first two. */
typedef struct host_types {
    generated *out;
    const char *prefix;
    struct host_type *first;
} host_types;

/* Keeps types from being called PREFIX_STARTEND. */
void host_types_reserve(host_types *types, const char *start, const char *end);

/* Gives the C type of a parameter, and first prints what that needs. The text lasts until
 * host_types_free(). */
const char *host_type_of(host_types *types, const weft_parameter *parameter);

/* Whether that type is a struct whose member `buffer` is the plain handle. */
bool host_type_is_typed_buffer(const weft_parameter *parameter);

/* "WEFT_TYPE_FLOAT" */
const char *host_type_constant(weft_type type);

void host_types_free(host_types *types);

#endif
