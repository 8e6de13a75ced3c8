/* Runs a kernel, a routine or a pipeline once. The reply's "summary" and "details" say as much as
 * is known even if it fails, since what a kernel printed may explain that. */
#include "api/rest/base/media.h"
#include "api/rest/base/members.h"
#include "api/rest/worker/pipelines.h"
#include "api/rest/worker/values.h"
#include "api/views/views.h"
#include "platform/clock.h"

#include <inttypes.h>
#include <math.h>

typedef struct job {
    workshop *workshop;
    const message *request;
    const json_t *task;
    values given;
    json_t *summary, *details;
    /* For a kernel or a routine. */
    weft_queue *queue;
    weft_launch *launch;
    weft_event *event;
    /* For a pipeline. */
    task_pipeline pipeline;
    weft_plan *plan;
} job;

static void enter(const job *self, const char *phase)
{
    workshop_progress(self->workshop, phase, NAN, self->summary);
}

static bool is_kept(const job *self, const argument *item)
{
    const json_t *wanted = json_object_get(self->task, "outputs");
    return wanted ? argument_is_buffer(item) && list_has(wanted, item->parameter->name)
                  : argument_is_written(item);
}

static bool check_output_size(const job *self, fault *why)
{
    const arguments *all = &self->given.all;
    uint64_t bytes = 0, most = integer_at(self->workshop->orders, "max_data");
    for (const argument *item = all->items; item < all->items + all->count; item++)
        bytes += is_kept(self, item) ? item->values.memory.bytes : 0;
    return bytes <= most || FAIL(why, CAUSE_STORAGE, "outputs",
                                 "its outputs have %" PRIu64 " bytes, but max-data is %" PRIu64
                                 "; list in outputs only those that are wanted",
                                 bytes, most);
}

static bool load(job *self, const weft_kernel *kernel, pipeline_file *file, fault *why)
{
    enter(self, "loading");
    TRY(values_load(&self->given, self->workshop, self->request, kernel, file, why));
    TRY(check_output_size(self, why));
    enter(self, "compiling");
    return true;
}

static bool note_place(job *self, const weft_device *device, uint64_t launches,
                       const char *explanation, fault *why)
{
    return MADE(member_set(self->summary, "device", view_text(device->id)) &&
                    member_set(self->summary, "launches", json_integer((json_int_t)launches)) &&
                    member_set(self->details, "explanation", view_text(explanation)),
                why);
}

static bool note_seconds(job *self, double compile, double transfer, double run, fault *why)
{
    json_t *seconds = json_pack("{sf sf sf}", "compile", compile, "transfer", transfer, "run", run);
    return MADE(member_set(self->summary, "seconds", seconds), why);
}

/* ---- Kernels ---- */

static bool choose_range(job *self, weft_range *range, fault *why)
{
    TRY(values_choose_range(&self->given, range, why));
    shape global = {range->dimensions, {range->global[0], range->global[1], range->global[2]}};
    return MADE(member_set(self->details, "global", view_shape(&global)), why);
}

/* `seconds` is what the front end took. */
static bool prepare_launch(job *self, double *seconds, fault *why)
{
    weft_context *context = self->workshop->context;
    arguments *all = &self->given.all;
    weft_program *program;
    const weft_kernel *kernel;
    weft_range range;
    double start = platform_seconds();
    TRY(workshop_compile(self->workshop, json_array_get(json_object_get(self->task, "sources"), 0),
                         text_at_or(self->task, "optimizations", NULL), &program, why));
    *seconds = platform_seconds() - start;
    TRY(check_runtime(weft_program_find_kernel(program, text_at(self->task, "kernel"), &kernel),
                      "kernel", why));
    TRY(load(self, kernel, NULL, why) && (kernel->is_routine || choose_range(self, &range, why)));
    TRY(check_runtime(weft_queue_create(context, text_at(self->task, "device"), &self->queue),
                      "device", why));
    TRY(check_runtime(arguments_bind(all, context), NULL, why));
    return check_runtime(weft_launch_create(self->queue, kernel, kernel->is_routine ? NULL : &range,
                                            all->bound, all->count, &self->launch),
                         NULL, why);
}

static bool describe_launch(job *self, const weft_launch_info **info, fault *why)
{
    return check_runtime(weft_launch_describe(self->launch, info), NULL, why) &&
           note_place(self, (*info)->device, (*info)->launches, (*info)->explanation, why);
}

static bool run_kernel(job *self, fault *why)
{
    double front_seconds;
    const weft_launch_info *launch;
    const weft_event_info *event;
    TRY(prepare_launch(self, &front_seconds, why) && describe_launch(self, &launch, why));
    enter(self, "running");
    TRY(check_runtime(weft_launch_submit(self->launch, &self->event), NULL, why));
    TRY(check_runtime(weft_event_wait(self->event, &event), NULL, why));
    return describe_launch(self, &launch, why) &&
           note_seconds(self, front_seconds + launch->compile_seconds, event->transfer_seconds,
                        event->run_seconds, why);
}

/* ---- Pipelines ---- */

static bool describe_plan(job *self, const weft_plan_info **info, fault *why)
{
    return check_runtime(weft_plan_describe(self->plan, info), NULL, why) &&
           note_place(self, (*info)->device, (*info)->launches, (*info)->explanation, why);
}

static bool run_pipeline(job *self, fault *why)
{
    pipeline_file *file = &self->pipeline.file;
    arguments *all = &self->given.all;
    const weft_plan_info *info;
    TRY(pipeline_open(&self->pipeline, self->workshop, self->task, why));
    TRY(load(self, &file->signature, file, why));
    double start = platform_seconds();
    TRY(pipeline_plan(&self->pipeline, text_at_or(self->task, "optimizations", NULL), &self->plan,
                      why));
    double compile_seconds = platform_seconds() - start;
    TRY(check_runtime(arguments_bind(all, self->workshop->context), NULL, why));
    TRY(check_runtime(arguments_set(all, self->plan), "args", why) &&
        describe_plan(self, &info, why));
    enter(self, "running");
    start = platform_seconds();
    TRY(check_runtime(weft_plan_run(self->plan), NULL, why));
    double seconds = platform_seconds() - start;
    return describe_plan(self, &info, why) &&
           note_seconds(self, compile_seconds, info->transfer_seconds,
                        fmax(0, seconds - info->transfer_seconds), why);
}

/* ---- Results ---- */

/* The buffer is destroyed first, which leaves its final contents in the memory that is then moved
 * to the reply. */
static bool attach_output(job *self, argument *item, message *reply, fault *why)
{
    const char *name = item->parameter->name;
    array *output = &item->values;
    weft_buffer_destroy(item->buffer);
    item->buffer = NULL;
    json_t *view = view_array(name, output);
    member_set(view, "lanes", json_integer(output->element.lanes));
    member_set(view, "formats", media_view(output));
    TRY(MADE(json_array_append_new(json_object_get(self->details, "outputs"), view) == 0, why));
    json_t *layout = json_pack("{ss so}", "name", name, "layout", layout_view(output));
    TRY(MADE(json_array_append_new(json_object_get(reply->body, "layouts"), layout) == 0, why));
    return message_attach(reply, &output->memory, why);
}

static bool attach_outputs(job *self, message *reply, fault *why)
{
    arguments *all = &self->given.all;
    enter(self, "saving");
    /* Mapping reports what destroying cannot: that the contents could not be fetched. */
    TRY(check_runtime(arguments_map(all), NULL, why) &&
        check_runtime(arguments_unmap(all), NULL, why));
    TRY(MADE(member_set(self->details, "outputs", json_array()), why));
    for (argument *item = all->items; item < all->items + all->count; item++)
        TRY(!is_kept(self, item) || attach_output(self, item, reply, why));
    return true;
}

bool task_job(workshop *self, const message *request, message *reply, fault *why)
{
    TRY(MADE(reply->body = json_pack("{s{} s{} s[]}", "summary", "details", "layouts"), why));
    job work = {.workshop = self,
                .request = request,
                .task = request->body,
                .summary = json_object_get(reply->body, "summary"),
                .details = json_object_get(reply->body, "details")};
    bool has_run =
        json_object_get(work.task, "pipeline") ? run_pipeline(&work, why) : run_kernel(&work, why);
    weft_event_destroy(work.event);
    weft_launch_destroy(work.launch);
    weft_queue_destroy(work.queue);
    weft_plan_destroy(work.plan);
    bool is_done = has_run && attach_outputs(&work, reply, why);
    member_set(work.details, "printed", workshop_view_printed(self));
    member_set(work.details, "notices", workshop_view_notices(self));
    values_free(&work.given);
    pipeline_file_free(&work.pipeline.file);
    return is_done;
}
