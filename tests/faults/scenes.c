/* A call that fails must have changed nothing, so a scene makes it again and goes on. Work that
 * fails may be half done, so that is repeated from its inputs, on the same handles. */
#include "tests/faults/scenes.h"

#include <stdlib.h>
#include <string.h>

#define STEP(call)                                                                                 \
    do {                                                                                           \
        weft_status status = (call);                                                               \
        if (status != WEFT_OK)                                                                     \
            return status;                                                                         \
    } while (0)

#define RETRY(call)                                                                                \
    do {                                                                                           \
        if (has_failed(self, call, #call))                                                         \
            OK(call);                                                                              \
    } while (0)

/* For a call that makes `handle`, and so must leave it NULL if it fails. */
#define MAKE(handle, call)                                                                         \
    do {                                                                                           \
        (handle) = (void *)self;                                                                   \
        if (has_failed(self, call, #call)) {                                                       \
            cr_assert(!(handle), "%s left a handle", #call);                                       \
            OK(call);                                                                              \
        }                                                                                          \
    } while (0)

enum { ITEMS = 8, BYTES = ITEMS * sizeof(int) };
static const int counting[ITEMS] = {0, 1, 2, 3, 4, 5, 6, 7};

static atomic_int lines_printed[MAX_PLAYERS];
static _Thread_local int warnings;
static char main_path[1024];
const char *guest_plugin;

static bool has_failed(player *self, weft_status status, const char *call)
{
    if (status == WEFT_OK)
        return false;
    cr_assert(self->forgive, "%s on %s: %s", call, self->device, weft_error_message());
    self->forgive(status, call);
    /* Commands that were queued before may have failed too. */
    weft_queue *queues[] = {self->queue, self->other_queue};
    for (size_t i = 0; i < COUNT_OF(queues); i++)
        if (queues[i] && queues[i] != (void *)self && weft_queue_finish(queues[i]) != WEFT_OK)
            OK(weft_queue_finish(queues[i]));
    return true;
}

/* Element i must be first + i * step. */
static weft_status expect_line(weft_buffer *buffer, int first, int step)
{
    int got[ITEMS];
    STEP(weft_buffer_read(buffer, 0, got, sizeof got));
    for (int i = 0; i < ITEMS; i++)
        cr_assert_eq(got[i], first + i * step, "element %d is %d, and no call failed", i, got[i]);
    return WEFT_OK;
}

static weft_buffer *create_buffer(player *self, size_t bytes)
{
    weft_buffer *buffer;
    MAKE(buffer, weft_buffer_create(context, bytes, &buffer));
    return buffer;
}

static weft_program *create_program(player *self, const char *source)
{
    weft_program *program;
    MAKE(program, weft_program_create(context, source, NULL, &program));
    return program;
}

static const weft_kernel *find_kernel(player *self, weft_program *program, const char *name)
{
    const weft_kernel *kernel;
    MAKE(kernel, weft_program_find_kernel(program, name, &kernel));
    return kernel;
}

/* ---- Devices and programs ---- */

void scene_devices(player *self)
{
    const weft_plugin_info *const *plugins;
    const weft_device *const *devices, *device;
    const weft_sample *sample;
    size_t count = 0;
    MAKE(plugins, weft_context_plugins(context, &plugins, &count));
    for (size_t i = 0; i < count; i++)
        cr_assert(plugins[i]->status == WEFT_PLUGIN_READY ||
                      plugins[i]->status == WEFT_PLUGIN_DISABLED ||
                      strstr(plugins[i]->reason, "already taken"),
                  "%s: %s", plugins[i]->name, plugins[i]->reason);
    MAKE(devices, weft_context_devices(context, &devices, &count));
    cr_assert_eq(count, 8);
    MAKE(device, weft_context_find_device(context, "auto", &device));
    cr_assert_eq(device->kind, WEFT_DEVICE_DISCRETE_GPU);
    MAKE(device, weft_context_find_device(context, "rank", &device));
    MAKE(sample, weft_sample_create(context, self->device, &sample));
    for (size_t i = 0; i < sample->reading_count; i++)
        cr_assert(*sample->readings[i]->source || *sample->readings[i]->reason);
    weft_sample_destroy(sample);
}

static weft_status refuse_wrong_source(void)
{
    weft_program *program = NULL;
    weft_status status = weft_program_create(context, "kernel void k() { y; }", NULL, &program);
    cr_assert(status != WEFT_OK && !program);
    return status == WEFT_ERROR_COMPILE && strstr(weft_error_message(), "'y'") ? WEFT_OK : status;
}

void scene_program(player *self)
{
    weft_program_options options = {sizeof options, .optimizations = "default,-Inlining",
                                    .flags = (const char *[]){"-DSCALE=1.5f", NULL},
                                    .checks_bounds = true};
    weft_program *program;
    const weft_kernel *const *kernels;
    size_t count = 0;
    char *text;
    MAKE(program, weft_program_load(context, main_path, &options, &program));
    CONTAINS(weft_program_warnings(program), "take care");
    MAKE(kernels, weft_program_kernels(program, &kernels, &count));
    cr_assert(count == 2 && kernels[1]->parameters[0]->record->field_count == 2);
    MAKE(text, weft_kernel_emit(kernels[1], "glsl", NULL, &text));
    CONTAINS(text, "1.5");
    weft_text_destroy(text);
    MAKE(text, weft_kernel_emit(kernels[0], NULL, self->device, &text));
    weft_text_destroy(text);
    RETRY(refuse_wrong_source());
    weft_program_destroy(program);
}

/* ---- Launches ---- */

static weft_status add_three_ways(player *self, const weft_kernel *add, weft_launch *launch,
                                  weft_buffer *x)
{
    weft_event *event = NULL;
    const weft_event_info *info = NULL;
    STEP(weft_buffer_write(x, 0, counting, BYTES));
    STEP(weft_launch_run(launch));
    STEP(weft_queue_launch(self->queue, add, RANGE(ITEMS),
                           ARGS(weft_arg_buffer(x), weft_arg_int(100)), NULL));
    STEP(weft_launch_submit(launch, &event));
    weft_status waited = weft_event_wait(event, &info);
    cr_assert(weft_event_is_done(event));
    weft_event_destroy(event);
    STEP(waited);
    STEP(expect_line(x, 120, 1));
    return weft_queue_finish(self->queue);
}

static void launch_add(player *self, weft_program *program)
{
    const weft_kernel *add = find_kernel(self, program, "add");
    weft_buffer *x = create_buffer(self, BYTES);
    weft_launch *launch;
    const weft_launch_info *info;
    MAKE(launch, weft_launch_create(self->queue, add, RANGE(1),
                                    ARGS(weft_arg_buffer(NULL), weft_arg_int(1)), &launch));
    RETRY(weft_launch_set_arg(launch, 0, weft_arg_buffer(x)));
    RETRY(weft_launch_set_arg(launch, 1, weft_arg_int(10)));
    if (strcmp(self->device, "auto") == 0) {
        /* So much work moves the launch to another device. */
        RETRY(weft_launch_set_range(launch, RANGE(UINT64_C(1) << 40)));
        MAKE(info, weft_launch_describe(launch, &info));
    }
    RETRY(weft_launch_set_range(launch, RANGE(ITEMS)));
    MAKE(info, weft_launch_describe(launch, &info));
    CONTAINS(info->explanation, info->device->id);
    RETRY(add_three_ways(self, add, launch, x));
    weft_launch_destroy(launch);
    weft_buffer_destroy(x);
}

void scene_launch(player *self)
{
    weft_program *program = create_program(self, add_source);
    const weft_kernel *add = find_kernel(self, program, NULL);
    char *text;
    launch_add(self, program);
    MAKE(text, weft_queue_emit(self->queue, add, RANGE(1),
                               ARGS(weft_arg_buffer(NULL), weft_arg_int(1)), &text));
    weft_text_destroy(text);
    weft_program_destroy(program);
}

void scene_bundle(player *self)
{
    weft_bundle_options options = {sizeof options, .targets = (const char *[]){
#ifdef __x86_64__
                                                       "cpu:sse4",
#else
                                                       "cpu:neon",
#endif
                                                       NULL}};
    weft_program *program = create_program(self, add_source), *unbundled;
    const weft_bundle *bundle;
    MAKE(bundle, weft_bundle_create(program, &options, &bundle));
    MAKE(unbundled, weft_program_unbundle(context, bundle->data, bundle->bytes, &unbundled));
    launch_add(self, unbundled);
    weft_program_destroy(unbundled);
    weft_program_destroy(program);
    OK(weft_queue_finish(self->queue));
    weft_bundle_destroy(bundle);
}

static const char sequence_source[] =
    "kernel void add(global int *x, int amount) { x[get_global_id(0)] += amount; }"
    "kernel void reverse(global int *x, int player) {"
    "  int i = get_global_id(0), mirrored = x[7 - i];"
    "  grid_barrier();"
    "  x[i] = mirrored;"
    "  if (i == 0) { printf(\"%d %.1f\", player, 0.5f); launch_kernel(add, 8, 0, x, 10); } }";

static weft_status reverse(player *self, weft_launch *launch, weft_buffer *x)
{
    lines_printed[self->number] = 0;
    STEP(weft_buffer_write(x, 0, counting, BYTES));
    STEP(weft_launch_submit(launch, NULL));
    STEP(expect_line(x, 17, -1));
    cr_assert_eq(lines_printed[self->number], 1);
    return WEFT_OK;
}

void scene_sequence(player *self)
{
    weft_program *program = create_program(self, sequence_source);
    const weft_kernel *kernel = find_kernel(self, program, "reverse");
    weft_buffer *x = create_buffer(self, BYTES);
    weft_launch *launch;
    MAKE(launch, weft_launch_create(self->queue, kernel, RANGE(ITEMS),
                                    ARGS(weft_arg_buffer(x), weft_arg_int(self->number)), &launch));
    RETRY(reverse(self, launch, x));
    weft_launch_destroy(launch);
    weft_buffer_destroy(x);
    weft_program_destroy(program);
}

/* Long enough for two launches, with a temporary between them. */
enum { SUMMED = 16385 };

static weft_status sum(weft_launch *launch, weft_buffer *x, weft_buffer *out)
{
    int64_t got = 0;
    STEP(weft_buffer_write(x, SUMMED * sizeof(int) - BYTES, counting, BYTES));
    STEP(weft_launch_submit(launch, NULL));
    STEP(weft_buffer_read(out, 0, &got, sizeof got));
    cr_assert_eq(got, 28);
    return WEFT_OK;
}

void scene_routine(player *self)
{
    weft_program *library;
    MAKE(library, weft_library_create(context, NULL, &library));
    const weft_kernel *routine = find_kernel(self, library, "sum_int");
    weft_buffer *x = create_buffer(self, SUMMED * sizeof(int));
    weft_buffer *out = create_buffer(self, sizeof(int64_t));
    weft_launch *launch;
    const weft_launch_info *info;
    MAKE(launch, weft_launch_create(self->queue, routine, NULL,
                                    ARGS(weft_arg_buffer(x), weft_arg_buffer(out)), &launch));
    MAKE(info, weft_launch_describe(launch, &info));
    RETRY(sum(launch, x, out));
    weft_launch_destroy(launch);
    weft_buffer_destroy(out);
    weft_buffer_destroy(x);
    weft_program_destroy(library);
}

/* ---- Buffers ---- */

typedef struct route {
    const weft_kernel *add;
    weft_buffer *large, *slice, *unified, *wrapped;
} route;

static weft_status travel(player *self, const route *stops)
{
    void *memory = NULL;
    STEP(weft_queue_fill(self->other_queue, stops->slice, 0, BYTES, &(int){5}, sizeof(int), NULL));
    STEP(weft_queue_launch(self->queue, stops->add, RANGE(ITEMS),
                           ARGS(weft_arg_buffer(stops->slice), weft_arg_int(10)), NULL));
    STEP(weft_queue_copy(self->other_queue, stops->unified, 0, stops->large, BYTES, BYTES, NULL));
    STEP(weft_buffer_map(stops->unified, WEFT_ACCESS_READ_WRITE, &memory));
    for (int i = 0; i < ITEMS; i++)
        ((int *)memory)[i] += i;
    OK(weft_buffer_unmap(stops->unified));
    STEP(weft_queue_copy(self->queue, stops->wrapped, 0, stops->unified, 0, BYTES, NULL));
    STEP(weft_queue_launch(self->other_queue, stops->add, RANGE(ITEMS),
                           ARGS(weft_arg_buffer(stops->wrapped), weft_arg_int(100)), NULL));
    STEP(expect_line(stops->large, 0, 0));
    STEP(weft_queue_finish(self->queue));
    return weft_queue_finish(self->other_queue);
}

void scene_buffers(player *self)
{
    int own[ITEMS] = {0};
    weft_program *program = create_program(self, add_source);
    route stops = {find_kernel(self, program, NULL), .large = create_buffer(self, 2 << 20)};
    MAKE(self->other_queue, weft_queue_create(context, self->other, &self->other_queue));
    MAKE(stops.slice, weft_buffer_slice(stops.large, BYTES, BYTES, &stops.slice));
    MAKE(stops.unified, weft_buffer_create_unified(context, "gpu", BYTES, &stops.unified));
    MAKE(stops.wrapped, weft_buffer_wrap(context, own, BYTES, &stops.wrapped));
    RETRY(travel(self, &stops));

    /* This has no status to give, so it warns if it cannot bring the contents back. */
    warnings = 0;
    weft_buffer_destroy(stops.wrapped);
    cr_assert((own[0] == 115 && own[7] == 122) || (self->forgive && warnings));
    weft_buffer_destroy(stops.unified);
    weft_buffer_destroy(stops.large);
    weft_buffer_destroy(stops.slice);
    weft_program_destroy(program);
}

/* ---- Pipelines and benchmarks ---- */

static void add_stage(player *self, weft_pipeline *pipeline, const weft_kernel *kernel,
                      const char *first, const char *second)
{
    weft_stage_arg args[] = {{.name = first}, {.name = second}};
    weft_stage stage = {sizeof stage, NULL, kernel, RANGE(ITEMS), args, 2, NULL};
    RETRY(weft_pipeline_add_stage(pipeline, &stage));
}

/* y = x + 4 * amount */
static weft_plan *create_plan(player *self, weft_program *program)
{
    const weft_kernel *add = find_kernel(self, program, "add");
    const weft_kernel *move = find_kernel(self, program, "move");
    weft_pipeline *pipeline;
    weft_plan *plan;
    MAKE(pipeline, weft_pipeline_create(context, &pipeline));
    RETRY(weft_pipeline_add_buffer(pipeline, "x", WEFT_ROLE_INPUT, WEFT_TYPE_INT, BYTES));
    RETRY(weft_pipeline_add_buffer(pipeline, "t", WEFT_ROLE_ZEROED, WEFT_TYPE_INT, BYTES));
    RETRY(weft_pipeline_add_buffer(pipeline, "u", WEFT_ROLE_TEMPORARY, WEFT_TYPE_INT, BYTES));
    RETRY(weft_pipeline_add_buffer(pipeline, "y", WEFT_ROLE_OUTPUT, WEFT_TYPE_INT, BYTES));
    RETRY(weft_pipeline_add_scalar(pipeline, "amount", weft_arg_int(1)));
    add_stage(self, pipeline, move, "t", "x");
    add_stage(self, pipeline, move, "u", "t");
    add_stage(self, pipeline, add, "u", "amount");
    RETRY(weft_pipeline_repeat(pipeline, 2, 3, (const char *[]){"t", "u"}, 1));
    add_stage(self, pipeline, move, "y", "t");
    add_stage(self, pipeline, add, "y", "amount");
    MAKE(plan, weft_plan_create(pipeline, self->device, NULL, &plan));
    weft_pipeline_destroy(pipeline);
    return plan;
}

static weft_status run_plan(weft_plan *plan, weft_buffer *x, weft_buffer *y)
{
    STEP(weft_buffer_write(x, 0, counting, BYTES));
    STEP(weft_plan_run(plan));
    return expect_line(y, 40, 1);
}

void scene_pipeline(player *self)
{
    char source[512];
    (void)snprintf(source, sizeof source, "%s%s", add_source, move_source);
    weft_program *program = create_program(self, source);
    weft_plan *plan = create_plan(self, program);
    weft_buffer *x = create_buffer(self, BYTES), *y = create_buffer(self, BYTES);
    const weft_plan_info *info;
    RETRY(weft_plan_set(plan, "x", weft_arg_buffer(x)));
    RETRY(weft_plan_set(plan, "y", weft_arg_buffer(y)));
    RETRY(weft_plan_set(plan, "amount", weft_arg_int(10)));
    RETRY(run_plan(plan, x, y));
    MAKE(info, weft_plan_describe(plan, &info));
    cr_assert(info->step_count && *info->explanation);

    /* Buffers that overlap need a second layout. */
    RETRY(weft_plan_set(plan, "y", weft_arg_buffer(x)));
    RETRY(run_plan(plan, x, x));
    weft_plan_destroy(plan);
    weft_buffer_destroy(y);
    weft_buffer_destroy(x);
    weft_program_destroy(program);
}

void scene_benchmark(player *self)
{
    weft_benchmark_options options = {sizeof options, .filter = "launch", .seconds = 0.01};
    const weft_benchmark *benchmark;
    MAKE(benchmark, weft_benchmark_run(context, self->device, &options, &benchmark));
    cr_assert(benchmark->measurement_count);
    for (size_t i = 0; i < benchmark->measurement_count; i++) {
        const weft_measurement *each = benchmark->measurements[i];
        cr_assert(each->outcome == WEFT_OUTCOME_MEASURED ? each->value > 0 : *each->reason);
    }
    weft_benchmark_destroy(benchmark);
}

/* ---- The stage ---- */

void play(scene *part, player *self)
{
    MAKE(self->queue, weft_queue_create(context, self->device, &self->queue));
    part(self);
    weft_queue_destroy(self->other_queue);
    weft_queue_destroy(self->queue);
    self->queue = self->other_queue = NULL;
}

static void count_warning(void *user, weft_log_level level, const char *message)
{
    (void)user, (void)message;
    warnings += level == WEFT_LOG_WARNING;
}

static void count_line(void *user, const char *text, size_t bytes)
{
    (void)user;
    cr_assert(bytes == 5 && memcmp(text + 1, " 0.5", 4) == 0);
    lines_printed[*text - '0']++;
}

static bool is_cast(void *user, const char *path)
{
    (void)user;
    const char *name = strrchr(path, '/');
    return strstr(path, "/scratch-") || !strcmp(name, "/cpu.so") ||
           !strcmp(name, "/reference.so") || (guest_plugin && strstr(name, guest_plugin));
}

weft_status open_context(void)
{
    weft_context_options options = {sizeof options, .threads = 3, .log = count_warning,
                                    .print = count_line, .plugin_filter = is_cast};
    return weft_context_create(&options, &context);
}

void set_stage(void)
{
    set_up();
    end_context();
    unsetenv("WEFT_VALIDATE");
    setenv("WEFT_CACHE_DIR", scratch("cache"), 1);
    gpu->target.features |= WEFT_FEATURE_UNIFIED_MEMORY;
    write_text("add.h", add_source);
    write_text("main.cl", "#include \"add.h\"\n"
                          "#warning take care\n"
                          "typedef struct { int count; float mass; } body;\n"
                          "kernel void grow(global body *b) { b->mass = sin(b->mass) * SCALE; }\n");
    (void)snprintf(main_path, sizeof main_path, "%s", scratch("main.cl"));
}

void require_cpu(void)
{
    if (strcmp(TEST_DEVICE, "cpu") != 0)
        cr_skip_test("this build cannot compile for the cpu device");
}

bool is_thorough(void)
{
    return getenv("ALL_FAULTS");
}

void require_time(void)
{
    require_cpu();
    if (!is_thorough())
        cr_skip_test("`make check-faults` runs this");
}
