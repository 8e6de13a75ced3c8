/* What `weft run` prints. */
#ifndef API_CLI_RESULTS_H
#define API_CLI_RESULTS_H

#include "api/cli/verify.h"

typedef struct results {
    const arguments *arguments;
    const weft_range *range;
    const verification *check;
    const weft_launch_info *launch; /* Of a kernel; or NULL. */
    const weft_plan_info *plan;     /* Of a pipeline; or NULL. */
    const weft_device *device;      /* These three come from one of those. */
    double compile_seconds;
    const char *explanation;
    bool explain;
    json_t *summaries; /* Of the written buffers, as the first launch left them. */
    json_t *printed;   /* By the first launch; or NULL. */
    uint64_t repeats;
    double transfer_seconds;
    double min_seconds; /* Of the repeats, or of the only launch. */
    double median_seconds;
} results;

/* Print, or describe in JSON, the written buffers of mapped arguments. */
void results_print_buffers(const arguments *all);
json_t *results_view_buffers(const arguments *all);

/* The rest, as text; and the whole, as JSON. */
void results_print(const results *run);
json_t *results_view(const results *run);

#endif
