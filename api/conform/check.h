/* What checks are written with.
 *
 * A check is a function that returns if it passes. Whatever fails inside the calls below ends the
 * check at once, so only its own thread may use them. It frees nothing: its contexts and its memory
 * go when it ends. */
#ifndef API_CONFORM_CHECK_H
#define API_CONFORM_CHECK_H

#include "api/conform/suite.h"
#include "api/formats/report.h"

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* One queue of a running check. Those of one check share its outcome. */
struct check {
    struct trial *trial;
    const char *name;
    const suite_options *options;
    weft_context *context;
    weft_queue *queue;
    const weft_device *device;
    const weft_kernel *mix; /* Built by the first region_mix(). */
};

/* The checks that are written in C. Each list ends with an empty entry. */
extern const suite_entry memory_checks[], copy_checks[], queue_checks[], range_checks[],
    limit_checks[], teardown_checks[], call_checks[], feature_checks[], sensor_checks[],
    product_checks[];

/* ---- Outcomes ---- */

PRINTF_LIKE(2) _Noreturn void check_fail(check *self, const char *pattern, ...);
PRINTF_LIKE(2) _Noreturn void check_not_applicable(check *self, const char *pattern, ...);

/* Says what a check that goes on to pass has found. */
PRINTF_LIKE(2) void check_note(check *self, const char *pattern, ...);

/* These expect the check to be called `self`. */
#define EXPECT(condition, ...) ((condition) ? (void)0 : check_fail(self, __VA_ARGS__))
#define MUST(call) check_succeeded(self, call, #call)

void check_succeeded(check *self, weft_status status, const char *call);

/* Fails unless `status` is `wanted`. `what` names what should have been refused. */
void check_refused(check *self, weft_status status, weft_status wanted, const char *what);

/* Fails unless `status` is a refusal that names `flag`. */
void check_refused_flag(check *self, weft_status status, weft_features flag);

/* Ends the check as not applicable unless the device has all of `features`. */
void check_needs(check *self, weft_features features);

/* ---- Resources ---- */

/* Zeros, aligned for any kernel argument. */
void *check_allocate(check *self, size_t bytes);

/* Calls `undo` when the check has ended and what it made later is gone. */
void check_defer(check *self, void (*undo)(void *), void *thing);

/* The next of a sequence that is the same in every run. */
uint64_t check_random(check *self);
void *check_random_bytes(check *self, size_t bytes);

/* A queue on the judged device in a new context. A `cache_dir` of "" means no cache. */
check check_open(check *self, const char *cache_dir);

/* Destroys such a context now. */
void check_close(check *self);

/* Another queue in the same context. */
check check_on(check *self, const char *selector);

/* ---- Kernels ---- */

/* Builds one of the suite's files. `flag` and `optimizations` may be NULL. */
weft_program *check_program(check *self, const char *file, const char *flag,
                            const char *optimizations);
const weft_kernel *check_find_kernel(check *self, weft_program *program, const char *name);

/* Both of the above, with the default optimisations. */
const weft_kernel *check_kernel(check *self, const char *file, const char *name);

typedef struct arg_list {
    const weft_arg *args;
    size_t count;
} arg_list;

#define ARGS(...) ((arg_list){(weft_arg[]){__VA_ARGS__}, COUNT_OF(((weft_arg[]){__VA_ARGS__}))})

weft_range range_in_groups(uint64_t groups, uint32_t group_items);

/* As weft_launch_create(), and keeps the translated source for a failure to show. */
weft_status check_try_prepare(check *self, const weft_kernel *kernel, weft_range range,
                              arg_list args, weft_launch **launch);
weft_launch *check_prepare(check *self, const weft_kernel *kernel, weft_range range, arg_list args);

/* All that the check's finished kernels have printed. Long texts are cut. */
const char *check_printed(check *self);

/* Prepares a launch, runs it and waits. */
void check_run(check *self, const weft_kernel *kernel, weft_range range, arg_list args);

#endif
