/* The calls that CUDA and HIP have alike, as tables of functions that are found at run time. */
#ifndef WEFT_MIRROR_API_H
#define WEFT_MIRROR_API_H

#include "platform/libraries.h"

#include <weft/plugin.h>

#define SHARED_TYPE(name, cuda, hip, definition) typedef definition name;
#include "plugins/common/mirror/api.def"

enum {
#define SHARED_CONSTANT(name, cuda, hip, value) name = (value),
#include "plugins/common/mirror/api.def"
};

typedef enum gpu_attribute {
#define SHARED_ATTRIBUTE(name, ...) name,
#include "plugins/common/mirror/api.def"
    GPU_ATTRIBUTE_COUNT
} gpu_attribute;

/* NOLINTBEGIN(bugprone-macro-parentheses): `name` is a declarator. */
typedef struct driver_api {
#define SHARED_DRIVER(name, cuda, hip, ...) gpu_result (*name)(__VA_ARGS__);
#include "plugins/common/mirror/api.def"
} driver_api;

typedef struct compiler_api {
#define SHARED_COMPILER(name, cuda, hip, ...) gpu_result (*name)(__VA_ARGS__);
#include "plugins/common/mirror/api.def"
} compiler_api;
/* NOLINTEND(bugprone-macro-parentheses) */

typedef enum api_family { API_CUDA, API_HIP } api_family;

/* The number that an API knows an attribute by. */
static inline unsigned api_attribute(api_family family, gpu_attribute which)
{
    static const unsigned numbers[][2] = {
#define SHARED_ATTRIBUTE(name, cuda, hip, cuda_value, hip_value) {cuda_value, hip_value},
#include "plugins/common/mirror/api.def"
    };
    return numbers[which][family];
}

/* Stores a function's address in the pointer at `slot`. If there is none, and `missing` is NULL so
 * far, it becomes `symbol`. */
void api_resolve(void *library, const char *symbol, void *slot, const char **missing);

/* These fill in all that they can, and give the first symbol that is missing, or NULL. */
const char *api_resolve_driver(void *library, api_family family, driver_api *api);
const char *api_resolve_compiler(void *library, api_family family, compiler_api *api);

/* Returns from a function that gives a gpu_result, if `call` fails. */
#define GPU_TRY(call)                                                                              \
    do {                                                                                           \
        gpu_result tried = (call);                                                                 \
        if (tried != GPU_SUCCESS)                                                                  \
            return tried;                                                                          \
    } while (0)

#define UNAVAILABLE(error, ...) weft_plugin_fail(error, WEFT_ERROR_UNSUPPORTED, __VA_ARGS__)

static inline weft_status fail_memory(weft_plugin_error *error)
{
    weft_plugin_fail(error, WEFT_ERROR_MEMORY, "out of memory");
    return WEFT_ERROR_MEMORY;
}

#endif
