/* Compiles a program ahead of time.
 *
 * The code is made from the preprocessed source that the bundle carries, so the two agree, and
 * neither depends on where the files were. */
#include "compiler/front/preprocessed.h"
#include "core/bundle.h"

#include <stdlib.h>
#include <string.h>

typedef struct made_bundle {
    weft_bundle info;
    handle handle;
    arena memory;
} made_bundle;

typedef struct maker {
    weft_program *program;
    weft_bundle_options options;
    made_bundle *result;
    arena memory;
    bundle all;
    text binaries, report;

    /* These are freed however the work ends. */
    arena scratch;
    const plugin *plugin;
    weft_plugin_compiler *compiler;
} maker;

/* ---- The source ---- */

typedef struct preprocessing {
    arena *memory;
    front_request request;
    const char *source;
} preprocessing;

static void preprocess(void *data)
{
    preprocessing *job = data;
    job->source = front_preprocess(job->memory, &job->request);
}

/* A source may refuse a device that lacks a feature, and then still does so from the bundle. */
static const char *preprocess_for(maker *m, unsigned set)
{
    arena_free(&m->scratch);
    preprocessing job = {&m->scratch, m->program->request, NULL};
    job.request.features = bundle_features_of_set(set);
    pthread_mutex_lock(&m->program->lock);
    weft_status status = arena_run(&m->scratch, preprocess, &job);
    pthread_mutex_unlock(&m->program->lock);
    if (status == WEFT_OK)
        return job.source;
    const char *cause = strstr(m->scratch.message, "error: ");
    if (status != WEFT_ERROR_COMPILE || !cause)
        arena_fail(&m->memory, status, "%s", m->scratch.message);
    cause += strlen("error: ");
    cause += strncmp(cause, "#error ", strlen("#error ")) == 0 ? strlen("#error ") : 0;
    return arena_format(&m->memory, "#error %.*s\n", (int)strcspn(cause, "\n"), cause);
}

static void add_sources(maker *m)
{
    bundle *all = &m->all;
    const front_request *request = &m->program->request;
    all->name = front_file_name(request->name);
    for (const char *const *flag = request->flags; *flag; flag++)
        if (strncmp(*flag, "-cl-", strlen("-cl-")) == 0)
            LIST_PUSH(&m->memory, &all->flags, *flag);
    LIST_PUSH(&m->memory, &all->flags, NULL);
    all->flags.count--;
    for (unsigned set = BUNDLE_FEATURE_SETS; set-- > 0;) {
        const char *source = preprocess_for(m, set);
        uint32_t number = 0;
        while (number < all->sources.count && strcmp(all->sources.items[number], source) != 0)
            number++;
        if (number == all->sources.count)
            LIST_PUSH(&m->memory, &all->sources, arena_copy(&m->memory, source, strlen(source)));
        all->source_numbers[set] = number;
    }
}

static void build_unit(maker *m)
{
    bundle *all = &m->all;
    const char *source = bundle_source(all, ~(weft_features)0);
    front_request request = {.name = all->name,
                             .source = source,
                             .source_bytes = strlen(source),
                             .flags = all->flags.items,
                             .features = ~(weft_features)0};
    weft_status status =
        compiler_build(&m->memory, &request, m->program->optimizations, &all->unit);
    if (status != WEFT_OK) {
        error_set("%s", m->memory.message);
        arena_fail(&m->memory, status, "once it is preprocessed: %s", weft_error_message());
    }
}

/* ---- The code ---- */

static void *keep(maker *m, const void *items, size_t bytes)
{
    return arena_copy(&m->memory, bytes ? items : "", bytes);
}

static void keep_output(maker *m, compiler_output *output, size_t parameter_count)
{
    weft_compile_request *request = &output->request;
    request->entry = keep(m, request->entry, strlen(request->entry));
    request->bindings =
        keep(m, request->bindings, request->binding_count * sizeof *request->bindings);
    output->places = keep(m, output->places, parameter_count * sizeof *output->places);
    output->displacement_places =
        keep(m, output->displacement_places, parameter_count * sizeof *output->displacement_places);
    output->report = keep(m, output->report, strlen(output->report));
}

static weft_status add_code(maker *m, const kernel_build *build, const weft_target *target,
                            const compiler_variant *shape)
{
    arena_free(&m->scratch);
    bundle_code code = {(uint32_t)m->all.targets.count - 1, (uint32_t)build->index, *shape,
                        .offset = m->binaries.length};
    TRY(variant_translate(&m->scratch, build, target, shape, &code.output));
    const weft_compile_request *request = &code.output.request;
    if (request->binding_count > target->max_bindings ||
        request->constant_bytes > target->max_constant_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "it has more arguments than the target allows");
    const void *binary = NULL;
    size_t bytes = 0;
    PLUGIN_ERROR(error);
    weft_status status =
        m->plugin->slots.bundler->compile(m->compiler, request, &binary, &bytes, &error);
    if (status != WEFT_OK)
        return FAIL(status, "%s", error.message);
    text_append(&m->binaries, binary, bytes);
    code.bytes = bytes;
    code.checksum = bundle_checksum(binary, bytes);
    keep_output(m, &code.output, build->facts->signature.parameter_count);
    LIST_PUSH(&m->memory, &m->all.codes, code);
    return WEFT_OK;
}

static weft_status check_kernel(const compiler_kernel *facts, const weft_target *target)
{
    if (facts->signature.refusal)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "it uses images or samplers");
    if (facts->local_memory_bytes > target->local_memory_bytes ||
        facts->private_memory_bytes > target->private_memory_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "it needs more memory than the target has");
    return kernel_check_features(facts, "the target", target_usable_features(target));
}

static weft_status add_shapes(maker *m, const kernel_build *build, const weft_target *target,
                              text *notes)
{
    TRY(check_kernel(build->facts, target));
    bundle_shapes shapes =
        bundle_list_shapes(&m->memory, build->unit, build->index, target, &m->options);
    if (!shapes.count)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "its groups are too large for the target");
    for (size_t i = 0; i < shapes.count; i++)
        TRY(add_code(m, build, target, &shapes.items[i]));
    if (!build->facts->sees_group || build->facts->signature.required_local[0])
        return WEFT_OK;
    text_print(notes, "  '%s' has the local sizes", build->facts->signature.name);
    for (size_t i = 0; i < shapes.count; i++) {
        const uint32_t *size = shapes.items[i].group_size;
        if (i == 0 || memcmp(size, shapes.items[i - 1].group_size, 3 * sizeof *size) != 0)
            text_print(notes, " %ux%ux%u", size[0], size[1], size[2]);
    }
    text_print(notes, "\n");
    return WEFT_OK;
}

/* A kernel that the target cannot run is left to the source, which will say why. */
static bool add_kernel(maker *m, size_t index, const weft_target *target, text *notes)
{
    const compiler_unit *unit = &m->all.unit;
    size_t codes = m->all.codes.count, bytes = m->binaries.length;
    weft_status status =
        add_shapes(m, &(kernel_build){unit, index, &unit->kernels[index]}, target, notes);
    if (status == WEFT_OK)
        return true;
    const char *name = unit->kernels[index].signature.name, *cause = weft_error_message();
    if (status != WEFT_ERROR_UNSUPPORTED)
        arena_fail(&m->memory, status, "cannot compile kernel '%s' for %s:%s: %s", name,
                   m->plugin->info.name, m->all.targets.items[m->all.targets.count - 1].name,
                   cause);
    m->all.codes.count = codes;
    m->binaries.length = bytes;
    text_print(notes, "  '%s' is left out: %.*s\n", name, (int)strcspn(cause, "\n"), cause);
    return false;
}

static void close_compiler(maker *m)
{
    if (m->compiler)
        m->plugin->slots.bundler->compiler_close(m->compiler);
    m->compiler = NULL;
}

static void add_kernels(maker *m, const char *name, const weft_target *target)
{
    LIST_PUSH(&m->memory, &m->all.targets, ((bundle_target){m->plugin->info.name, name}));
    text notes = {.memory = &m->memory};
    text_append(&notes, "", 0);
    size_t start = m->binaries.length, count = 0;
    for (size_t i = 0; i < m->all.unit.kernel_count; i++)
        count += add_kernel(m, i, target, &notes);
    text_print(&m->report, "%s:%s: %zu kernel%s, %zu bytes\n%s", m->plugin->info.name, name, count,
               count == 1 ? "" : "s", m->binaries.length - start, notes.data);
}

/* Gives why a usual target is left out, or NULL. */
static const char *add_target(maker *m, const char *name, bool is_usual)
{
    const char *owner = m->plugin->info.name;
    for (size_t i = 0; i < m->all.targets.count; i++)
        if (m->all.targets.items[i].plugin == owner &&
            strcmp(m->all.targets.items[i].name, name) == 0)
            return NULL;
    const weft_target *given = NULL;
    weft_plugin_compiler *opened = NULL;
    PLUGIN_ERROR(error);
    weft_status status =
        m->plugin->slots.bundler->compiler_open(&m->plugin->host, name, &opened, &given, &error);
    if (status == WEFT_ERROR_UNSUPPORTED && is_usual) {
        text_print(&m->report, "%s:%s is left out: %s\n", owner, name, error.message);
        return keep(m, error.message, strlen(error.message));
    }
    if (status != WEFT_OK)
        arena_fail(&m->memory, status, "cannot compile for %s:%s: %s", owner, name, error.message);
    m->compiler = opened;
    weft_target target;
    sized_copy(&target, sizeof target, given);
    add_kernels(m, name, &target);
    close_compiler(m);
    return NULL;
}

/* Gives why there is none at all, or NULL. */
static const char *add_usual_targets(maker *m)
{
    const char *cause = "it has no usual target";
    for (const char *const *name = m->plugin->slots.bundler->usual_targets; *name; name++) {
        const char *own = add_target(m, *name, true);
        cause = cause ? own : NULL;
    }
    return cause;
}

static void add_named_target(maker *m, const char *name)
{
    const weft_context *context = m->program->handle.context;
    size_t length = strcspn(name, ":");
    text known = {.memory = &m->memory};
    m->plugin = NULL;
    for (size_t i = 0; i < context->plugin_count; i++) {
        const plugin *each = context->plugins[i];
        if (!each->slots.bundler)
            continue;
        text_print(&known, "%s%s", known.length ? ", " : "", each->info.name);
        if (strncmp(each->info.name, name, length) == 0 && !each->info.name[length])
            m->plugin = each;
    }
    if (!m->plugin)
        arena_fail(&m->memory, WEFT_ERROR_NOT_FOUND,
                   "there is no target '%s'; the plugins that compile ahead of time are: %s", name,
                   known.length ? known.data : "none");
    const char *cause =
        name[length] ? add_target(m, name + length + 1, false) : add_usual_targets(m);
    if (cause)
        arena_fail(&m->memory, WEFT_ERROR_UNSUPPORTED, "cannot compile for %s: %s", name, cause);
}

/* In the order of their names, which the folders that they are in do not change. */
static void add_every_plugin(maker *m)
{
    const weft_context *context = m->program->handle.context;
    for (const char *last = "";; last = m->plugin->info.name) {
        m->plugin = NULL;
        for (size_t i = 0; i < context->plugin_count; i++) {
            const plugin *each = context->plugins[i];
            if (each->slots.bundler && strcmp(each->info.name, last) > 0 &&
                (!m->plugin || strcmp(each->info.name, m->plugin->info.name) < 0))
                m->plugin = each;
        }
        if (!m->plugin)
            return;
        add_usual_targets(m);
    }
}

/* ---- The result ---- */

static void make(void *data)
{
    maker *m = data;
    m->binaries.memory = m->report.memory = &m->memory;
    text_append(&m->binaries, "", 0);
    add_sources(m);
    build_unit(m);
    if (!m->options.targets)
        add_every_plugin(m);
    for (const char *const *name = m->options.targets; name && *name; name++)
        add_named_target(m, *name);
    size_t source_bytes = 0;
    for (size_t i = 0; i < m->all.sources.count; i++)
        source_bytes += strlen(m->all.sources.items[i]);
    text_print(&m->report, "source: %zu bytes, for other devices and launches\n", source_bytes);
    m->all.binaries = m->binaries.data;
    m->all.binary_bytes = m->binaries.length;
}

static void publish(void *data)
{
    maker *m = data;
    arena *memory = &m->result->memory;
    text bytes = {.memory = memory};
    bundle_write(&m->all, &bytes);
    m->result->info = (weft_bundle){
        .size = sizeof(weft_bundle),
        .data = bytes.data,
        .bytes = bytes.length,
        .report = arena_copy(memory, m->report.data, m->report.length),
        .files = program_list_files(m->program, memory),
    };
}

static void close_bundle(handle *closed)
{
    made_bundle *made = CONTAINER_OF(closed, made_bundle, handle);
    arena_free(&made->memory);
    free(made);
}

static weft_status run_step(maker *m, arena *memory, void (*step)(void *data))
{
    fenv_t saved = use_default_arithmetic();
    weft_status status = arena_run(memory, step, m);
    fesetenv(&saved);
    return status == WEFT_OK ? WEFT_OK : FAIL(status, "%s", memory->message);
}

static weft_status check_call(const weft_program *program, const weft_bundle_options *options)
{
    if (!program->request.source || program->bundle)
        return FAIL(WEFT_ERROR_ARGUMENT, "only a program that is made from source can be bundled");
    if (program->request.checks_bounds)
        return FAIL(WEFT_ERROR_ARGUMENT, "a program that checks bounds cannot be bundled");
    if (options->local_size_count)
        REQUIRE(options->local_sizes);
    for (size_t i = 0; i < 3 * options->local_size_count; i++)
        if (!options->local_sizes[i])
            return FAIL(WEFT_ERROR_ARGUMENT, "a local size is 1 or more in each dimension");
    return WEFT_OK;
}

weft_status weft_bundle_create(weft_program *program, const weft_bundle_options *options,
                               const weft_bundle **result)
{
    REQUIRE(result);
    *result = NULL;
    REQUIRE_HANDLE(program);
    maker m = {.program = program};
    TRY(sized_read(&m.options, sizeof m.options, options, "weft_bundle_options"));
    TRY(check_call(program, &m.options));
    m.result = calloc(1, sizeof *m.result);
    if (!m.result)
        return FAIL_MEMORY();
    weft_status status = run_step(&m, &m.memory, make);
    close_compiler(&m);
    pthread_mutex_lock(&program->lock);
    if (status == WEFT_OK)
        status = run_step(&m, &m.result->memory, publish);
    pthread_mutex_unlock(&program->lock);
    arena_free(&m.scratch);
    arena_free(&m.memory);
    if (status != WEFT_OK) {
        close_bundle(&m.result->handle);
        return status;
    }
    handle_open(&m.result->handle, program->handle.context, close_bundle);
    *result = &m.result->info;
    return WEFT_OK;
}

void weft_bundle_destroy(const weft_bundle *destroyed)
{
    if (destroyed)
        handle_close(&CONTAINER_OF(destroyed, made_bundle, info)->handle);
}
