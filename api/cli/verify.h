/* --verify: the same work on the reference device, and a comparison of the results. */
#ifndef API_CLI_VERIFY_H
#define API_CLI_VERIFY_H

#include "api/cli/pipeline.h"

extern const option option_verify, option_tolerance;

typedef struct verification {
    bool wanted;
    double tolerance;   /* Negative: each type's default. */
    arguments expected; /* What the reference device made. */
} verification;

/* If the call asks for it, runs the work unoptimised on copies of `inputs`, which are loaded but
 * not bound. A kernel needs `range`, and a pipeline `source`. Free `expected` whether or not this
 * succeeds. */
exit_status verify_run_reference(verification *check, const call *line, weft_context *context,
                                 const arguments *inputs, const weft_range *range,
                                 pipeline_source *source);

/* Compares the written buffers of the mapped `results` with those of the reference. */
exit_status verify_compare(const verification *check, const arguments *results,
                           const weft_device *device);

double verify_tolerance(const verification *check, const argument *item);

#endif
