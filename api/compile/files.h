/* The three files that `weft compile` writes. */
#ifndef API_COMPILE_FILES_H
#define API_COMPILE_FILES_H

#include "api/compile/output.h"

#include <weft/weft.h>

/* The types and functions, whose names start with `prefix`. */
void generate_header(generated *out, const char *prefix, const weft_kernel *const *kernels,
                     size_t kernel_count);

/* The bundle as an array. */
void generate_source(generated *out, const char *prefix, const weft_bundle *bundle);

/* A rule for Make and Ninja. `included` ends with NULL. False if a path has a line break, which
 * neither can read. */
bool generate_depfile(generated *out, const char *target, const char *source,
                      const char *const *included);

#endif
