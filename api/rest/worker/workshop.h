/* A worker process: it has one context, and does the daemon's tasks one at a time. */
#ifndef API_REST_WORKER_WORKSHOP_H
#define API_REST_WORKER_WORKSHOP_H

#include "api/formats/format.h"
#include "api/pipeline/file.h"
#include "api/rest/base/message.h"

#include <pthread.h>

/* Enough that no task loses a program that it is using. */
enum { KEPT_PROGRAMS = PIPELINE_MAX_SOURCES + 2 };

typedef struct workshop {
    platform_peer *line;
    json_t *orders; /* The daemon's first message. */
    weft_context *context;
    struct kept_program {
        json_t *key;
        weft_program *program;
    } programs[KEPT_PROGRAMS]; /* The latest first. */

    /* What the runtime has said during this task, from any thread. */
    pthread_mutex_t mutex;
    encoded printed;
    json_t *notices;
} workshop;

/* Serves the daemon until it says to stop, and gives the exit status. */
int workshop_run(void);

/* Sets the body of the reply, or else the fault. A job may do both. */
typedef bool task_function(workshop *self, const message *request, message *reply, fault *why);

/* hardware.c, sources.c, plans.c and job.c */
task_function task_survey, task_sample, task_benchmark;
task_function task_describe_source, task_library, task_translate, task_describe_data;
task_function task_describe_pipeline, task_plan;
task_function task_job;

/* Is whether the status is WEFT_OK. `field` may be NULL. */
bool check_runtime(weft_status status, const char *field, fault *why);

/* `done` is from 0 to 1, or NaN. `summary` is what is known of the run so far, which is then kept
 * even if this worker is killed; it may be NULL. */
void workshop_progress(workshop *self, const char *phase, double done, json_t *summary);

void workshop_notice(workshop *self, const char *text);

/* Give what the runtime has said so far. */
json_t *workshop_view_notices(workshop *self);
json_t *workshop_view_printed(workshop *self);

/* Compiles one of a task's "sources", or the library if that is NULL. The workshop keeps the
 * program for later tasks. `optimizations` may be NULL. */
bool workshop_compile(workshop *self, json_t *source, const char *optimizations,
                      weft_program **program, fault *why);

#endif
