/* Reads a list such as "groups=3,local_bytes=1024", and lowers a target's limits to it. */
#include "core/limits.h"

#include "core/context.h"
#include "platform/environment.h"

#include <stdlib.h>
#include <string.h>

static const char *const names[LIMIT_COUNT] = {
    [LIMIT_GROUPS] = "groups",
    [LIMIT_GROUP_ITEMS] = "group_items",
    [LIMIT_LOCAL_BYTES] = "local_bytes",
    [LIMIT_BINDINGS] = "bindings",
    [LIMIT_BINDING_BYTES] = "binding_bytes",
    [LIMIT_CONSTANT_BYTES] = "constant_bytes",
    [LIMIT_MEMORY_BYTES] = "memory_bytes",
    [LIMIT_VECTOR_BYTES] = "vector_bytes",
};

static bool read_entry(const char *entry, size_t length, limits *found)
{
    for (size_t kind = 0; kind < LIMIT_COUNT; kind++) {
        size_t name_length = strlen(names[kind]);
        if (strncmp(entry, names[kind], name_length) != 0 || entry[name_length] != '=')
            continue;
        const char *digits = entry + name_length + 1;
        found->most[kind] = strtoull(digits, NULL, 10);
        return digits + strspn(digits, "0123456789") == entry + length && found->most[kind];
    }
    return false;
}

weft_status limits_read(limits *found)
{
    *found = (limits){0};
    for (const char *rest = platform_variable("WEFT_LIMITS"); rest;) {
        size_t length = strcspn(rest, ",");
        if (!read_entry(rest, length, found)) {
            error_set("WEFT_LIMITS has '%.*s', but each entry must be NAME=NUMBER with a number "
                      "above 0",
                      (int)length, rest);
            for (size_t kind = 0; kind < LIMIT_COUNT; kind++)
                error_append("%s %s", kind ? "," : "; the names are", names[kind]);
            return WEFT_ERROR_ARGUMENT;
        }
        rest = rest[length] ? rest + length + 1 : NULL;
    }
    return WEFT_OK;
}

#define LOWER(field, kind)                                                                         \
    (field) = wanted->most[kind] && wanted->most[kind] < (field) ? wanted->most[kind] : (field)

void limits_apply(const limits *wanted, weft_target *target)
{
    for (int axis = 0; axis < 3; axis++) {
        LOWER(target->max_group_count[axis], LIMIT_GROUPS);
        LOWER(target->max_group_size[axis], LIMIT_GROUP_ITEMS);
    }
    LOWER(target->max_group_items, LIMIT_GROUP_ITEMS);
    LOWER(target->local_memory_bytes, LIMIT_LOCAL_BYTES);
    LOWER(target->max_bindings, LIMIT_BINDINGS);
    LOWER(target->max_constant_bytes, LIMIT_CONSTANT_BYTES);
    if (!target->max_binding_bytes)
        target->max_binding_bytes = wanted->most[LIMIT_BINDING_BYTES];
    LOWER(target->max_binding_bytes, LIMIT_BINDING_BYTES);
    if (!target->vector_bytes)
        target->vector_bytes = (uint32_t)wanted->most[LIMIT_VECTOR_BYTES];
    LOWER(target->vector_bytes, LIMIT_VECTOR_BYTES);
}
