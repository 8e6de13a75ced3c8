/* The three files that `weft compile` writes. */
#ifndef API_COMPILE_FILES_H
#define API_COMPILE_FILES_H

#include "api/compile/output.h"

#include <weft/weft.h>

#include <inttypes.h>

/* The one symbol that joins the header to the source, from the prefix and a hash of the bundle. So
 * libraries that chose the same prefix never get each other's kernels, and an object that was
 * compiled with a stale header does not link. */
#define BUNDLE_SYMBOL "%s_bundle_%016" PRIx64
uint64_t bundle_mark(const weft_bundle *bundle);

/* The types and functions, whose names start with `prefix`. */
void generate_header(generated *out, const char *prefix, const weft_bundle *bundle,
                     const weft_kernel *const *kernels, size_t kernel_count);

/* The bundle as an array. */
void generate_source(generated *out, const char *prefix, const weft_bundle *bundle);

/* A rule for Make and Ninja. `included` ends with NULL. False if a path has a line break, which
 * neither can read. */
bool generate_depfile(generated *out, const char *target, const char *source,
                      const char *const *included);

#endif
