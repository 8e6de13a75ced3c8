/* Launches that take more than their own dispatches: those that print, wait at a grid barrier or
 * launch others. */
#ifndef WEFT_CORE_SEQUENCE_H
#define WEFT_CORE_SEQUENCE_H

#include "core/launch.h"
#include "core/scratch.h"

/* Carries out a launch whose buffers are on the device, and returns when it is over. */
weft_status sequence_run(command *launch, weft_plugin_error *error);

/* These leave a failure's message with the thread. */

weft_status print_records(const weft_context *context, const compiler_unit *unit,
                          const record_batch *batch);

/* A launch that is being carried out. */
typedef struct parent {
    command *launch;
    const setting *settings; /* NULL for the application's launch. */
    unsigned depth;
} parent;

/* Prepares the launch that a record of `owner` asks for. End it even after a failure. */
weft_status child_begin(const parent *owner, const record_site *site, const uint64_t *values,
                        parent *child);
void child_end(parent *child);

#endif
