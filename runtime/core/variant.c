/* Makes device code for a kernel and a shape of launch, once for all launches and threads. */
#include "core/bundle.h"
#include "core/cache.h"
#include "platform/clock.h"

#include <stdlib.h>
#include <string.h>

static variant *find(const kernel *owner, const device *where, const compiler_variant *shape)
{
    size_t argument_bytes = owner->info.parameter_count * sizeof *shape->arguments;
    for (variant *each = owner->variants; each; each = each->next) {
        const compiler_variant *has = &each->shape;
        if (each->device == where && has->padded == shape->padded &&
            has->small_buffers == shape->small_buffers &&
            has->disjoint_buffers == shape->disjoint_buffers &&
            has->aligned_buffers == shape->aligned_buffers &&
            has->small_range == shape->small_range &&
            memcmp(has->group_size, shape->group_size, sizeof has->group_size) == 0 &&
            memcmp(has->arguments, shape->arguments, argument_bytes) == 0)
            return each;
    }
    return NULL;
}

weft_status variant_translate(arena *memory, const kernel_build *build, const weft_target *target,
                              const compiler_variant *shape, compiler_output *output)
{
    fenv_t saved = use_default_arithmetic();
    weft_status status = compiler_finish(memory, build->unit, build->index, target, shape, output);
    fesetenv(&saved);
    return status == WEFT_OK ? WEFT_OK : FAIL(status, "%s", memory->message);
}

weft_status variant_source(const kernel_build *build, const weft_target *target,
                           const compiler_variant *shape, char **source)
{
    arena memory = {0};
    compiler_output output;
    weft_status status = variant_translate(&memory, build, target, shape, &output);
    if (status == WEFT_OK) {
        *source = strdup(output.request.source);
        status = *source ? WEFT_OK : FAIL_MEMORY();
    }
    arena_free(&memory);
    return status;
}

weft_status variant_check_limits(const weft_compile_request *request, const device *where)
{
    if (request->binding_count > where->target.max_bindings)
        return FAIL(WEFT_ERROR_UNSUPPORTED, "kernel '%s' takes %u buffers, but %s allows %u",
                    request->name, request->binding_count, where->id, where->target.max_bindings);
    if (request->constant_bytes > where->target.max_constant_bytes)
        return FAIL(WEFT_ERROR_UNSUPPORTED,
                    "the range and values of kernel '%s' take %u bytes, but %s allows %u",
                    request->name, request->constant_bytes, where->id,
                    where->target.max_constant_bytes);
    return WEFT_OK;
}

static const void *append(char **end, const void *data, size_t bytes)
{
    *end += bytes;
    return bytes ? memcpy(*end - bytes, data, bytes) : *end;
}

/* One allocation holds all that outlives the compiler's output, the most aligned parts first. */
static variant *create_variant(const kernel *owner, const device *where,
                               const compiler_variant *shape, const compiler_output *output,
                               const char *origin)
{
    const char *report = output->report ? output->report : "";
    size_t argument_bytes = owner->info.parameter_count * sizeof *shape->arguments;
    size_t place_bytes = owner->info.parameter_count * sizeof *output->places;
    size_t displacement_bytes = owner->info.parameter_count * sizeof *output->displacement_places;
    size_t binding_bytes = output->request.binding_count * sizeof *output->request.bindings;
    size_t report_bytes = strlen(origin) + strlen(report) + 1;
    variant *made = malloc(sizeof *made + argument_bytes + place_bytes + displacement_bytes +
                           binding_bytes + report_bytes + output->hidden.fault_site_bytes);
    if (!made)
        return NULL;
    *made = (variant){
        .program = owner->program,
        .device = where,
        .shape = *shape,
        .binding_count = output->request.binding_count,
        .constant_bytes = output->request.constant_bytes,
        .hidden = output->hidden,
    };
    char *end = (char *)(made + 1);
    made->shape.arguments = append(&end, shape->arguments, argument_bytes);
    made->places = append(&end, output->places, place_bytes);
    made->displacement_places = append(&end, output->displacement_places, displacement_bytes);
    made->bindings = append(&end, output->request.bindings, binding_bytes);
    made->report = append(&end, origin, strlen(origin));
    append(&end, report, strlen(report) + 1);
    made->hidden.fault_sites =
        append(&end, output->hidden.fault_sites, output->hidden.fault_site_bytes);
    return made;
}

static weft_status load_or_compile(variant *made, const weft_compile_request *request,
                                   compile_cost *cost)
{
    const weft_context *context = made->program->handle.context;
    const device *where = made->device;
    if (cache_load(context, where, request, &made->code))
        return WEFT_OK;
    cost->used_device_compiler = true;
    PLUGIN_ERROR(error);
    weft_status status = where->slots->kernel_compile(where->opened, request, &made->code, &error);
    if (status != WEFT_OK)
        return FAIL(status, "%s cannot compile kernel '%s': %s", where->id, request->name,
                    error.message);
    cache_save(context, where, request, made->code);
    return WEFT_OK;
}

static void add_to_kernel(kernel *owner, variant *made)
{
    made->next = owner->variants;
    owner->variants = made;
}

/* `origin` starts the variant's report. */
static weft_status add_variant(arena *memory, kernel *owner, const kernel_build *build,
                               const device *where, const compiler_variant *shape,
                               const char *origin, compile_cost *cost)
{
    compiler_output output;
    TRY(variant_translate(memory, build, &where->target, shape, &output));
    TRY(variant_check_limits(&output.request, where));
    variant *made = create_variant(owner, where, shape, &output, origin);
    if (!made)
        return FAIL_MEMORY();
    made->build = *build;
    fenv_t saved = use_default_arithmetic();
    weft_status status = load_or_compile(made, &output.request, cost);
    fesetenv(&saved);
    if (status == WEFT_OK)
        add_to_kernel(owner, made);
    else
        free(made);
    return status;
}

static weft_status add_from_bundled_source(arena *memory, kernel *owner, const device *where,
                                           const compiler_variant *shape, const char *cause,
                                           compile_cost *cost)
{
    char origin[1280];
    (void)snprintf(origin, sizeof origin, "Ahead of time: no, from the source, because %.1200s\n",
                   cause);
    kernel_build build;
    weft_status status = kernel_build_for(owner, where->id, &where->target, &build);
    if (status == WEFT_OK)
        status = add_variant(memory, owner, &build, where, shape, origin, cost);
    if (status == WEFT_OK)
        context_log(owner->program->handle.context, WEFT_LOG_WARNING,
                    "kernel '%s' is compiled from its source, because %s", owner->info.name, cause);
    else
        error_append("; %s", cause);
    return status;
}

static weft_status add_from_bundle(arena *memory, kernel *owner, const device *where,
                                   const compiler_variant *shape, compile_cost *cost)
{
    const bundle *all = owner->program->bundle;
    weft_plugin_kernel *loaded = NULL;
    PLUGIN_ERROR(cause);
    const bundle_code *code = bundle_load_code(owner, where, shape, &loaded, &cause);
    if (!code)
        return add_from_bundled_source(memory, owner, where, shape, cause.message, cost);
    char origin[256];
    (void)snprintf(origin, sizeof origin, "Ahead of time: the bundle's code for %s:%.64s, for %s\n",
                   where->info.plugin, all->targets.items[code->target].name,
                   code->shape.disjoint_buffers ? "separate buffers"
                   : code->shape.small_buffers  ? "buffers that may overlap"
                                                : "any arguments");
    variant *made = create_variant(owner, where, shape, &code->output, origin);
    if (!made) {
        where->slots->kernel_destroy(where->opened, loaded);
        return FAIL_MEMORY();
    }
    made->build = (kernel_build){&all->unit, code->kernel, &all->unit.kernels[code->kernel]};
    made->code = loaded;
    add_to_kernel(owner, made);
    return WEFT_OK;
}

weft_status variant_get(kernel *owner, const kernel_build *build, const device *where,
                        const compiler_variant *shape, compile_cost *cost, variant **found)
{
    *found = find(owner, where, shape);
    if (*found)
        return WEFT_OK;
    double began = platform_seconds();
    weft_status status = WEFT_OK;
    pthread_mutex_lock(&owner->lock);
    if (!find(owner, where, shape)) {
        arena memory = {0};
        status = owner->program->bundle
                     ? add_from_bundle(&memory, owner, where, shape, cost)
                     : add_variant(&memory, owner, build, where, shape, "", cost);
        arena_free(&memory);
    }
    pthread_mutex_unlock(&owner->lock);
    cost->seconds += platform_seconds() - began;
    *found = find(owner, where, shape);
    return status;
}

void variants_destroy(kernel *owner)
{
    for (variant *each = owner->variants, *next; each; each = next) {
        next = each->next;
        each->device->slots->kernel_destroy(each->device->opened, each->code);
        free(each);
    }
}
