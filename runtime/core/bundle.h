/* Bundles: programs that were compiled ahead of time. docs/ahead-of-time.md has their format.
 *
 * A bundle has what the front end found out about each kernel, and what compiler_finish() and a
 * plugin made of it for some shapes of launch. So the core can launch those with no compiler. */
#ifndef WEFT_CORE_BUNDLE_H
#define WEFT_CORE_BUNDLE_H

#include "core/range.h"

/* A source is preprocessed for each combination of the four features that have macros. */
enum { BUNDLE_FEATURE_SETS = 16 };

typedef struct bundle_target {
    const char *plugin, *name;
} bundle_target;

/* One binary. */
typedef struct bundle_code {
    uint32_t target, kernel;
    compiler_variant shape; /* What it takes for granted. */
    compiler_output output; /* With an empty source. */
    uint64_t offset, bytes; /* In the bundle's binaries. */
    uint64_t checksum;
} bundle_code;

typedef struct bundle {
    const char *name;
    LIST(const char *) flags;
    LIST(const char *) sources;
    uint32_t source_numbers[BUNDLE_FEATURE_SETS];
    /* Built with every feature. When it has been read it has no IR: its kernels have no function,
     * and its module only the files and the strings that the sites need. */
    compiler_unit unit;
    LIST(bundle_target) targets;
    LIST(bundle_code) codes;
    const char *binaries;
    size_t binary_bytes;
} bundle;

/* ---- bundle_format.c: both run under arena_run() ---- */

void bundle_write(bundle *written, text *out);

/* The result points into `data`. */
bundle *bundle_read(arena *memory, const void *data, size_t bytes);

uint64_t bundle_checksum(const void *data, size_t bytes);

/* ---- bundle_shapes.c ---- */

typedef LIST(compiler_variant) bundle_shapes;

/* The shapes of launch to compile a kernel for, the most specialised first. Under arena_run(). */
bundle_shapes bundle_list_shapes(arena *memory, const compiler_unit *unit, size_t index,
                                 const weft_target *target, const weft_bundle_options *options);

/* Whether code that was made for one shape is right for a launch of another. */
bool bundle_shape_serves(const compiler_kernel *facts, const compiler_variant *made,
                         const compiler_variant *wanted);

/* ---- bundle_launch.c ---- */

weft_features bundle_features_of_set(unsigned set);
const char *bundle_source(const bundle *all, weft_features features);

/* As kernel_build_for(), but it gives the bundle's own build if that has code for the device. */
weft_status kernel_build_to_launch(kernel *wanted, const device *where, kernel_build *result);

/* Where a launch leaves the choice open, changes to groups that the kernel's bundle has code for.
 */
void bundle_regroup(const kernel *owner, const device *where, grouping *groups);

/* Loads the code that serves a shape. If there is none, gives NULL and a clause that says why. */
const bundle_code *bundle_load_code(const kernel *owner, const device *where,
                                    const compiler_variant *shape, weft_plugin_kernel **loaded,
                                    weft_plugin_error *cause);

#endif
