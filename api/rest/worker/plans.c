/* The tasks that show a pipeline's stages and plans as graphs. */
#include "api/rest/base/members.h"
#include "api/rest/worker/pipelines.h"
#include "api/rest/worker/values.h"
#include "api/views/views.h"

/* ---- Stages ---- */

typedef struct graph {
    const task_pipeline *pipeline; /* Built, so that its stages are known to be sound. */
    json_t *stages;
    json_t *writers; /* From a buffer to the latest stage that wrote it. */
} graph;

static const weft_kernel *find_kernel(const task_pipeline *self, const char *name)
{
    const weft_kernel *kernel = NULL;
    const char *routine = pipeline_routine_name(name);
    weft_program *library = self->programs[self->file.source_count];
    if (routine)
        return weft_program_find_kernel(library, routine, &kernel) == WEFT_OK ? kernel : NULL;
    for (size_t index = 0; index < self->file.source_count; index++)
        if (weft_program_find_kernel(self->programs[index], name, &kernel) == WEFT_OK)
            break;
    return kernel;
}

/* Adds to a list what it does not have yet. */
static void add_once(json_t *list, json_t *item)
{
    FOR_EACH_ITEM (known, list)
        if (json_equal(known, item))
            return;
    json_array_append(list, item);
}

/* `swaps` has the pairs of buffers that are exchanged after the stage, or is NULL. */
static void add_stage(graph *self, const json_t *entry, bool is_repeated, const json_t *swaps)
{
    const char *kernel_name = text_at(entry, "kernel");
    const weft_kernel *kernel = find_kernel(self->pipeline, kernel_name);
    json_t *reads = json_array(), *writes = json_array(), *needs = json_array();
    for (size_t index = 0; kernel && index < kernel->parameter_count; index++) {
        const weft_parameter *parameter = kernel->parameters[index];
        json_t *buffer = json_object_get(json_object_get(entry, "args"), parameter->name);
        if (parameter->kind != WEFT_ARG_BUFFER || !json_is_string(buffer))
            continue;
        if (parameter->access & WEFT_ACCESS_READ)
            add_once(reads, buffer);
        if (parameter->access & WEFT_ACCESS_WRITE)
            add_once(writes, buffer);
    }
    FOR_EACH_ITEM (pair, swaps)
        FOR_EACH_ITEM (buffer, pair)
            add_once(writes, buffer);
    FOR_EACH_ITEM (buffer, reads)
        add_once(needs, json_object_get(self->writers, json_string_value(buffer)));
    FOR_EACH_ITEM (buffer, writes)
        member_set(self->writers, json_string_value(buffer),
                   json_integer((json_int_t)json_array_size(self->stages)));
    /* clang-format off */
    self->stages = view_append(self->stages, json_pack("{ss ss so so so sb}",
        "name", text_at_or(entry, "name", kernel_name),
        "kernel", kernel_name,
        "reads", reads,
        "writes", writes,
        "needs", needs,
        "repeated", is_repeated));
    /* clang-format on */
}

static json_t *view_stages(const task_pipeline *self)
{
    graph made = {self, json_array(), json_object()};
    FOR_EACH_ITEM (entry, json_object_get(self->definition, "stages")) {
        const json_t *repeated = json_object_get(entry, "stages");
        if (!repeated)
            add_stage(&made, entry, false, NULL);
        FOR_EACH_ITEM (inner, repeated) {
            bool is_last = inner_index + 1 == json_array_size(repeated);
            add_stage(&made, inner, true, is_last ? json_object_get(entry, "swap") : NULL);
        }
    }
    json_decref(made.writers);
    return made.stages;
}

bool task_describe_pipeline(workshop *self, const message *request, message *reply, fault *why)
{
    task_pipeline pipeline;
    bool is_described = pipeline_open(&pipeline, self, request->body, why) &&
                        pipeline_plan(&pipeline, NULL, NULL, why) &&
                        MADE(reply->body = json_pack("{so so}", "arguments",
                                                     view_pipeline_arguments(&pipeline.file),
                                                     "stages", view_stages(&pipeline)),
                             why);
    pipeline_file_free(&pipeline.file);
    return is_described;
}

/* ---- Plans ---- */

static json_t *view_step(const weft_plan_step *step)
{
    json_t *stages = json_array();
    for (size_t index = 0; index < step->stage_count; index++)
        stages = view_append(stages, json_integer((json_int_t)step->stages[index]));
    return json_pack("{so so so sI}", "device", view_text(step->device->id), "vendor_library",
                     view_text(step->vendor_library), "stages", stages, "times",
                     (json_int_t)step->times);
}

static json_t *view_plan(const weft_plan_info *info)
{
    json_t *steps = json_array();
    for (size_t index = 0; index < info->step_count; index++)
        steps = view_append(steps, view_step(info->steps[index]));
    /* clang-format off */
    return json_pack("{so sI si sI so so}",
        "device", view_text(info->device->id),
        "launches", (json_int_t)info->launches,
        "queues", (int)info->queues,
        "temporary_bytes", (json_int_t)info->temporary_bytes,
        "explanation", view_text(info->explanation),
        "steps", steps);
    /* clang-format on */
}

static bool add_plan(task_pipeline *self, const char *optimizations, json_t *view, const char *key,
                     fault *why)
{
    weft_plan *plan = NULL;
    const weft_plan_info *info;
    bool is_added = pipeline_plan(self, optimizations, &plan, why) &&
                    check_runtime(weft_plan_describe(plan, &info), NULL, why) &&
                    MADE(member_set(view, key, view_plan(info)), why);
    weft_plan_destroy(plan);
    return is_added;
}

static bool compare_plans(task_pipeline *self, json_t **view, fault *why)
{
    const char *optimizations = text_at_or(self->task, "optimizations", "default");
    weft_optimizations flags;
    TRY(check_runtime(weft_optimizations_parse(optimizations, &flags), "optimizations", why));
    *view = json_pack("{so}", "optimizations", view_optimizations(flags));
    return add_plan(self, "None", *view, "before", why) &&
           add_plan(self, optimizations, *view, "after", why) &&
           MADE(member_set(*view, "stages", view_stages(self)) &&
                    member_set(*view, "notices", workshop_view_notices(self->workshop)),
                why);
}

bool task_plan(workshop *self, const message *request, message *reply, fault *why)
{
    task_pipeline pipeline;
    values given = {0};
    bool is_planned =
        pipeline_open(&pipeline, self, request->body, why) &&
        values_load(&given, self, request, &pipeline.file.signature, &pipeline.file, why) &&
        compare_plans(&pipeline, &reply->body, why);
    values_free(&given);
    pipeline_file_free(&pipeline.file);
    return is_planned;
}
