/* Makes programs of sources and bundles, and describes their kernels. */
#include "core/program.h"

#include "compiler/support/spelling.h"
#include "core/bundle.h"
#include "core/storage.h"

#include <stdlib.h>
#include <string.h>

void program_release(weft_program *program)
{
    if (!reference_drop(&program->owners))
        return;
    if (program->routines)
        program->routines->forget(program);
    for (size_t i = 0; i < program->kernel_count; i++) {
        variants_destroy(&program->kernels[i]);
        pthread_mutex_destroy(&program->kernels[i].lock);
    }
    program_forget_builds(program);
    program_forget_files(program);
    storage_release(program->nothing);
    pthread_mutex_destroy(&program->lock);
    arena_free(&program->memory);
    free(program);
}

static void close_program(handle *closed)
{
    program_release((weft_program *)closed);
}

static const char *copy_string(arena *memory, const char *string)
{
    return arena_copy(memory, string, strlen(string));
}

/* Later builds need the request after the application's strings are gone. */
static void keep_request(void *data)
{
    weft_program *program = data;
    arena *memory = &program->memory;
    front_request *request = &program->request;
    request->name = copy_string(memory, request->name);
    request->source = arena_copy(memory, request->source, request->source_bytes);
    size_t count = 0;
    while (request->flags && request->flags[count])
        count++;
    const char **flags = ARENA_ARRAY(memory, const char *, count + 1);
    for (size_t i = 0; i < count; i++)
        flags[i] = copy_string(memory, request->flags[i]);
    request->flags = flags;
}

static void describe_kernel(weft_program *program, const compiler_kernel *facts, kernel *made)
{
    const front_kernel *signature = &facts->signature;
    const weft_parameter **parameters =
        ARENA_ARRAY(&program->memory, const weft_parameter *, signature->parameter_count);
    for (size_t i = 0; i < signature->parameter_count; i++)
        parameters[i] = &signature->parameters[i];
    *made = (kernel){.program = program, .lock = PTHREAD_MUTEX_INITIALIZER};
    made->info = (weft_kernel){
        .size = sizeof made->info,
        .name = signature->name,
        .parameters = parameters,
        .parameter_count = signature->parameter_count,
        .features = facts->features & ~FRONT_FEATURE_LONG_ATOMICS,
        .local_memory_bytes = facts->local_memory_bytes,
        .refusal = signature->refusal ? signature->refusal : "",
        .summary = "",
        .dimensions = facts->dimensions,
    };
    memcpy(made->info.required_local, signature->required_local, sizeof made->info.required_local);
}

static void describe_kernels(void *data)
{
    weft_program *program = data;
    const compiler_unit *unit = program->bundle ? &program->bundle->unit : &program->builds->unit;
    program->warnings = unit->warnings;
    program->kernels = ARENA_ARRAY(&program->memory, kernel, unit->kernel_count);
    program->kernel_infos = ARENA_ARRAY(&program->memory, const weft_kernel *, unit->kernel_count);
    for (size_t i = 0; i < unit->kernel_count; i++) {
        describe_kernel(program, &unit->kernels[i], &program->kernels[i]);
        program->kernel_infos[program->kernel_count++] = &program->kernels[i].info;
    }
}

static weft_status run_step(weft_program *program, void (*step)(void *data))
{
    weft_status status = arena_run(&program->memory, step, program);
    return status == WEFT_OK ? WEFT_OK : FAIL(status, "%s", program->memory.message);
}

static weft_status open_or_release(weft_context *context, weft_program *made, weft_status status,
                                   weft_program **program)
{
    if (status != WEFT_OK) {
        program_release(made);
        return status;
    }
    handle_open(&made->handle, context, close_program);
    *program = made;
    return WEFT_OK;
}

weft_status program_open(weft_context *context, weft_program *made, void (*describe)(void *program),
                         weft_program **program)
{
    return open_or_release(context, made, run_step(made, describe), program);
}

weft_status program_compile(weft_context *context, const front_request *request,
                            weft_optimizations optimizations, weft_program **program)
{
    weft_program *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_program){.owners = 1,
                           .request = *request,
                           .optimizations = optimizations,
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    made->request.read_user = made;
    const compiler_unit *unit = NULL;
    weft_status status = run_step(made, keep_request);
    if (status == WEFT_OK)
        status = program_build(made, LANGUAGE_FEATURES, &unit);
    if (status == WEFT_OK)
        status = run_step(made, describe_kernels);
    return open_or_release(context, made, status, program);
}

static weft_status create(weft_context *context, const char *name, const char *source, size_t bytes,
                          const weft_program_options *options, weft_program **program)
{
    weft_program_options known;
    TRY(sized_read(&known, sizeof known, options, "weft_program_options"));
    weft_optimizations optimizations = WEFT_OPT_DEFAULT;
    if (known.optimizations)
        TRY(weft_optimizations_parse(known.optimizations, &optimizations));
    front_request request = {
        .name = known.name ? known.name : name,
        .source = source,
        .source_bytes = bytes,
        .flags = known.flags,
        .read = known.forbids_includes ? NULL : program_read_include,
        .checks_bounds = known.checks_bounds,
    };
    return program_compile(context, &request, optimizations, program);
}

weft_status program_from_unit(weft_context *context, const compiler_unit *unit,
                              weft_program **program)
{
    weft_program *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_program){.owners = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    made->builds = malloc(sizeof *made->builds);
    if (!made->builds)
        return open_or_release(context, made, FAIL_MEMORY(), program);
    *made->builds = (struct build){.unit = *unit};
    return program_open(context, made, describe_kernels, program);
}

weft_status weft_program_create(weft_context *context, const char *source,
                                const weft_program_options *options, weft_program **program)
{
    REQUIRE(program);
    *program = NULL;
    REQUIRE_CONTEXT(context);
    REQUIRE(source);
    size_t bytes = 0;
    TRY(source_measure(source, &bytes));
    return create(context, "<source>", source, bytes, options, program);
}

weft_status weft_program_load(weft_context *context, const char *path,
                              const weft_program_options *options, weft_program **program)
{
    REQUIRE(program);
    *program = NULL;
    REQUIRE_CONTEXT(context);
    REQUIRE(path);
    char *source = NULL;
    size_t bytes = 0;
    TRY(source_read(path, &source, &bytes));
    weft_status status = create(context, path, source, bytes, options, program);
    free(source);
    return status;
}

static void read_bundle(void *data)
{
    weft_program *program = data;
    front_request *request = &program->request;
    const bundle *all = bundle_read(&program->memory, request->source, request->source_bytes);
    program->bundle = all;
    program->optimizations = all->unit.optimizations;
    request->name = all->name;
    request->flags = all->flags.items;
    request->source = bundle_source(all, LANGUAGE_FEATURES);
    request->source_bytes = strlen(request->source);
    describe_kernels(program);
}

weft_status weft_program_unbundle(weft_context *context, const void *data, size_t bytes,
                                  weft_program **program)
{
    REQUIRE(program);
    *program = NULL;
    REQUIRE_CONTEXT(context);
    REQUIRE(data);
    weft_program *made = malloc(sizeof *made);
    if (!made)
        return FAIL_MEMORY();
    *made = (weft_program){.owners = 1,
                           .request = {.source = data, .source_bytes = bytes},
                           .nothing = storage_create(context, NULL, 0),
                           .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!made->nothing)
        return open_or_release(context, made, FAIL_MEMORY(), program);
    return program_open(context, made, read_bundle, program);
}

const char *weft_program_warnings(const weft_program *program)
{
    return program && program->warnings ? program->warnings : "";
}

void weft_program_destroy(weft_program *program)
{
    handle_close((handle *)program);
}

weft_status weft_program_kernels(weft_program *program, const weft_kernel *const **kernels,
                                 size_t *count)
{
    REQUIRE(kernels);
    REQUIRE(count);
    *kernels = NULL;
    *count = 0;
    REQUIRE_HANDLE(program);
    *kernels = program->kernel_infos;
    *count = program->kernel_count;
    return WEFT_OK;
}

/* There are too many to list. */
static weft_status fail_routine(const weft_program *library, const char *name)
{
    if (!name)
        return FAIL(WEFT_ERROR_NOT_FOUND, "the library has many routines, so name one");
    suggestion nearest = {.wrong = name};
    for (size_t i = 0; i < library->kernel_count; i++)
        suggest(&nearest, library->kernel_infos[i]->name);
    error_set("the library has no routine '%s'", name);
    if (nearest.best)
        error_append("; did you mean '%s'?", nearest.best);
    return WEFT_ERROR_NOT_FOUND;
}

weft_status weft_program_find_kernel(weft_program *program, const char *name,
                                     const weft_kernel **found)
{
    REQUIRE(found);
    *found = NULL;
    REQUIRE_HANDLE(program);
    for (size_t i = 0; i < program->kernel_count; i++) {
        if (name ? strcmp(program->kernel_infos[i]->name, name) == 0 : program->kernel_count == 1) {
            *found = program->kernel_infos[i];
            return WEFT_OK;
        }
    }
    if (program->routines)
        return fail_routine(program, name);
    if (program->kernel_count == 0)
        return FAIL(WEFT_ERROR_NOT_FOUND, "%s has no kernel", program->request.name);
    if (name)
        error_set("%s has no kernel '%s'", program->request.name, name);
    else
        error_set("%s has several kernels, so name one", program->request.name);
    for (size_t i = 0; i < program->kernel_count; i++)
        error_append("%s %s", i ? "," : "; its kernels are", program->kernel_infos[i]->name);
    return WEFT_ERROR_NOT_FOUND;
}

weft_status kernel_from_info(const weft_kernel *info, kernel **found)
{
    if (!info)
        return FAIL(WEFT_ERROR_ARGUMENT, "the kernel is NULL");
    *found = CONTAINER_OF(info, kernel, info);
    return context_check((*found)->program->handle.context);
}
