/* The conformance suite: named checks that judge one device through the public API. */
#ifndef API_CONFORM_SUITE_H
#define API_CONFORM_SUITE_H

#include "api/conform/sources.h"

#include <weft/weft.h>

typedef struct check check;

typedef struct suite_entry {
    char name[64]; /* "memory/zeros" */
    void (*run)(check *self);
} suite_entry;

typedef struct suite {
    suite_entry entries[256];
    size_t count;
} suite;

/* Fails only if the suite's own kernels do not compile. */
weft_status suite_list(weft_context *context, suite *all);

typedef struct suite_options {
    const char *device; /* The id of the device to judge. */
    const char *peer;   /* Selects the device that buffers move to and from. */
    weft_log_function *log;
} suite_options;

typedef enum verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_NOT_APPLICABLE } verdict;

typedef struct suite_result {
    verdict verdict;
    char detail[4096]; /* What went wrong, why the check does not apply, or what it found. */
    /* After a failure, what the plugin was given for the latest launch, if there was one. Free it
     * with weft_text_destroy(). */
    char *source;
    double seconds;
} suite_result;

/* Runs one check in contexts of its own, so that a lost device does not fail the next. */
void suite_run(const suite_entry *entry, const suite_options *options, suite_result *result);

#endif
