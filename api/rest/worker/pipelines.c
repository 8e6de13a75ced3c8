/* Joins the reader of pipeline files to tasks. */
#include "api/rest/worker/pipelines.h"

#include "api/rest/base/members.h"

#include <stdlib.h>

static bool check_file(bool succeeded, const report *outcome, fault *why)
{
    return succeeded || FAIL(why, CAUSE_ARGUMENT, "definition", "%s", outcome->error);
}

bool pipeline_open(task_pipeline *self, workshop *owner, const json_t *task, fault *why)
{
    const json_t *pipeline = json_object_get(task, "pipeline");
    *self = (task_pipeline){owner, task, .definition = json_object_get(pipeline, "definition")};
    char *text = json_dumps(self->definition, JSON_COMPACT);
    TRY(MADE(text, why));
    report outcome = {0};
    block contents = {.data = (unsigned char *)text, .bytes = strlen(text)};
    bool is_read =
        pipeline_file_read(&self->file, text_at(pipeline, "name"), &contents, &outcome) &&
        pipeline_file_measure(&self->file, NULL, &outcome);
    free(text);
    return check_file(is_read, &outcome, why);
}

bool pipeline_plan(task_pipeline *self, const char *optimizations, weft_plan **plan, fault *why)
{
    workshop *owner = self->workshop;
    FOR_EACH_ITEM (source, json_object_get(self->task, "sources"))
        TRY(workshop_compile(owner, source, optimizations, &self->programs[source_index], why));
    TRY(workshop_compile(owner, NULL, optimizations, &self->programs[self->file.source_count],
                         why));
    weft_pipeline *pipeline;
    report outcome = {0};
    TRY(check_runtime(weft_pipeline_create(owner->context, &pipeline), NULL, why));
    bool is_done =
        check_file(pipeline_file_build(&self->file, self->programs, true, pipeline, &outcome),
                   &outcome, why) &&
        (!plan || check_runtime(weft_plan_create(pipeline, text_at(self->task, "device"),
                                                 optimizations, plan),
                                NULL, why));
    weft_pipeline_destroy(pipeline);
    if (outcome.notice[0])
        workshop_notice(owner, outcome.notice);
    return is_done;
}
