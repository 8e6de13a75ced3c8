/* Programs, their kernels, and the device code that has been made of those. */
#ifndef WEFT_CORE_PROGRAM_H
#define WEFT_CORE_PROGRAM_H

#include "compiler/compiler.h"
#include "core/device.h"

#include <fenv.h>

/* The features that change what a source means. */
#define LANGUAGE_FEATURES                                                                          \
    (WEFT_FEATURE_FLOAT16 | WEFT_FEATURE_DOUBLE_PRECISION | WEFT_FEATURE_LONG_INTEGER |            \
     WEFT_FEATURE_BFLOAT16 | WEFT_FEATURE_ATOMIC_OPERATIONS | FRONT_FEATURE_LONG_ATOMICS)

/* A program as it was compiled for one set of those. */
struct build {
    struct build *next;
    weft_features features;
    arena memory;
    compiler_unit unit;
};

/* A kernel as it was compiled for one set of features. */
typedef struct kernel_build {
    const compiler_unit *unit;
    size_t index;
    const compiler_kernel *facts;
} kernel_build;

/* Device code for one kernel and one shape of launch. It lives as long as its program. */
typedef struct variant {
    struct variant *next;
    weft_program *program;
    const device *device;
    kernel_build build;
    compiler_variant shape;
    weft_plugin_kernel *code;
    const int32_t *places; /* These two are as in compiler_output. */
    const uint32_t *displacement_places;
    const weft_access *bindings;
    uint32_t binding_count, constant_bytes;
    compiler_hidden hidden;
    const char *report;
    /* Hashes of the constants of runs that took next to no time. */
    atomic_uint_fast64_t quick_work[16];
} variant;

typedef struct kernel {
    weft_kernel info;
    weft_program *program;
    launch_maker *make_launch;   /* NULL, unless it is a routine of the library. */
    pthread_mutex_t lock;        /* Held while a variant is made. */
    _Atomic(variant *) variants; /* Only ever grows at its head, so it is read without the lock. */
} kernel;

/* What the library does for a program of routines. */
typedef struct routine_calls {
    /* As weft_kernel_emit() and weft_queue_emit(), with their arguments checked as far as those of
     * any kernel can be. */
    weft_status (*emit)(kernel *routine, const weft_target *target, const char *target_name,
                        uint32_t compute_units, char **source);
    weft_status (*emit_launch)(weft_queue *queue, const weft_kernel *info, const weft_range *range,
                               const weft_arg *args, size_t arg_count, char **source);
    void (*forget)(weft_program *library); /* Called just before it is freed. */
} routine_calls;

struct weft_program {
    handle handle;
    references owners; /* The application, its launches and their commands. */
    arena memory;
    front_request request;
    weft_optimizations optimizations;
    kernel *kernels;
    const weft_kernel **kernel_infos;
    size_t kernel_count;
    const char *warnings;
    const routine_calls *routines; /* NULL, unless it is the library. */
    const struct bundle *bundle;   /* NULL, unless it was compiled ahead of time. */
    struct storage *nothing;       /* What a bundle's code has bound in place of a null pointer. */

    pthread_mutex_t lock; /* Guards these two. */
    struct build *builds;
    struct included_file *files;
};

/* Compilers fold constants, which the application's rounding mode or flush-to-zero must not change.
 * Restore the result with fesetenv(). */
static inline fenv_t use_default_arithmetic(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}

/* ---- program.c ---- */

void program_release(weft_program *program);

/* Opens a program that the caller has described, and takes it over even after a failure. */
weft_status program_open(weft_context *context, weft_program *made, void (*describe)(void *program),
                         weft_program **program);

/* Compiles a request, whose `read` must outlive the program. */
weft_status program_compile(weft_context *context, const front_request *request,
                            weft_optimizations optimizations, weft_program **program);

/* A program of kernels that were each made for the one device that will run them. The unit must
 * outlive it. */
weft_status program_from_unit(weft_context *context, const compiler_unit *unit,
                              weft_program **program);

/* Checks a kernel that the application passes. */
weft_status kernel_from_info(const weft_kernel *info, kernel **found);

/* ---- sources.c ---- */

/* Both refuse a source that is too long. The caller frees one that is read. */
weft_status source_measure(const char *source, size_t *bytes);
weft_status source_read(const char *path, char **source, size_t *bytes);

/* A front_request's `read`, whose user is the program. */
bool program_read_include(void *user, arena *memory, const char *path, const char **data,
                          size_t *bytes);

/* The paths of the included files, ending with NULL. Under the program's lock and arena_run(). */
const char *const *program_list_files(const weft_program *program, arena *memory);

void program_forget_files(weft_program *program);

/* ---- builds.c ---- */

/* Finds or makes a build. Once the program is open, this needs its lock. */
weft_status program_build(weft_program *program, weft_features features,
                          const compiler_unit **unit);

void program_forget_builds(weft_program *program);

/* What a kernel may use on a target, FRONT_FEATURE_LONG_ATOMICS included. */
weft_features target_usable_features(const weft_target *target);

weft_status kernel_check_features(const compiler_kernel *facts, const char *target_name,
                                  weft_features features);

/* Gives the kernel as a target sees it, or says why that cannot run it. */
weft_status kernel_build_for(kernel *wanted, const char *target_name, const weft_target *target,
                             kernel_build *result);

/* ---- emit.c ---- */

/* Stands for a typical GPU, with every feature and no limit that a kernel would meet. */
weft_target target_typical(void);

/* Translates a kernel for a small range, and buffers that are small, aligned and apart. Of `args`,
 * only local memory and null buffers count. Without them and `range`, it assumes the usual group,
 * and one element of each local array for each work-item. */
weft_status kernel_translate(kernel *owner, const weft_target *target, const char *target_name,
                             const weft_range *range, const weft_arg *args, char **source);

/* ---- variant.c ---- */

/* What it took to get variants. */
typedef struct compile_cost {
    double seconds;
    bool used_device_compiler;
} compile_cost;

/* Finds the variant in memory, loads it from a bundle or the disk, or compiles it. Adds to `cost`.
 */
weft_status variant_get(kernel *owner, const kernel_build *build, const device *where,
                        const compiler_variant *shape, compile_cost *cost, variant **found);

weft_status variant_check_limits(const weft_compile_request *request, const device *where);

void variants_destroy(kernel *owner);

/* Runs compiler_finish(), and leaves a failure's message with the thread. */
weft_status variant_translate(arena *memory, const kernel_build *build, const weft_target *target,
                              const compiler_variant *shape, compiler_output *output);

/* The same, for only a copy of the source. */
weft_status variant_source(const kernel_build *build, const weft_target *target,
                           const compiler_variant *shape, char **source);

#endif
