/* Programs, and the tasks that only look at a source or an upload. */
#include "api/rest/worker/workshop.h"

#include "api/formats/npy_header.h"
#include "api/rest/base/diagnostics.h"
#include "api/rest/base/members.h"
#include "api/views/views.h"

#include <stdlib.h>

/* ---- Programs ---- */

static bool compile(workshop *self, const json_t *source, const char *optimizations,
                    weft_program **program, fault *why)
{
    if (!source)
        return check_runtime(weft_library_create(self->context, optimizations, program), NULL, why);
    const json_t *given = json_object_get(source, "flags");
    const char **flags = calloc(json_array_size(given) + 1, sizeof *flags);
    TRY(MADE(flags, why));
    FOR_EACH_ITEM (flag, given)
        flags[flag_index] = json_string_value(flag);
    weft_program_options options = {.size = sizeof options,
                                    .name = text_at(source, "name"),
                                    .flags = flags,
                                    .optimizations = optimizations,
                                    .forbids_includes = true,
                                    .checks_bounds = true};
    weft_status status =
        weft_program_create(self->context, text_at(source, "text"), &options, program);
    free(flags);
    return check_runtime(status, status == WEFT_ERROR_ARGUMENT ? "flags" : "source", why);
}

bool workshop_compile(workshop *self, json_t *source, const char *optimizations,
                      weft_program **program, fault *why)
{
    json_t *key = json_pack("[O? s?]", source, optimizations);
    TRY(MADE(key, why));
    size_t place = 0;
    while (place + 1 < KEPT_PROGRAMS && !json_equal(self->programs[place].key, key))
        place++;
    struct kept_program *kept = &self->programs[place];
    if (json_equal(kept->key, key)) {
        *program = kept->program;
    } else if (compile(self, source, optimizations, program, why)) {
        weft_program_destroy(kept->program);
    } else {
        json_decref(key);
        return false;
    }
    json_decref(kept->key);
    memmove(self->programs + 1, self->programs, place * sizeof *kept);
    self->programs[0] = (struct kept_program){key, *program};
    return true;
}

static json_t *first_source(const message *request)
{
    return json_array_get(json_object_get(request->body, "sources"), 0);
}

static bool list_kernels(weft_program *program, json_t **view, fault *why)
{
    const weft_kernel *const *kernels;
    size_t count;
    return check_runtime(weft_program_kernels(program, &kernels, &count), NULL, why) &&
           MADE(*view = view_kernels(kernels, count), why);
}

/* An editor asks for this at every pause, so its program is not kept. */
bool task_describe_source(workshop *self, const message *request, message *reply, fault *why)
{
    json_t *source = first_source(request), *flags = json_object_get(source, "flags");
    weft_program *program;
    TRY(compile(self, source, NULL, &program, why));
    bool is_described =
        list_kernels(program, &reply->body, why) &&
        MADE(member_set(reply->body, "flags", flags ? json_incref(flags) : json_array()) &&
                 member_set(reply->body, "diagnostics",
                            diagnostics_view(weft_program_warnings(program))),
             why);
    weft_program_destroy(program);
    return is_described;
}

bool task_library(workshop *self, const message *request, message *reply, fault *why)
{
    (void)request;
    weft_program *program;
    return workshop_compile(self, NULL, NULL, &program, why) &&
           list_kernels(program, &reply->body, why);
}

/* ---- Translations ---- */

/* A kernel that the target cannot take fails only its own entry. */
static bool translate(const json_t *task, const weft_kernel *kernel, json_t *list, fault *why)
{
    const char *target = text_at(task, "target");
    bool is_device = flag_at(task, "is_device");
    char *text = NULL;
    weft_status status =
        weft_kernel_emit(kernel, is_device ? NULL : target, is_device ? target : NULL, &text);
    if (status != WEFT_ERROR_UNSUPPORTED && status != WEFT_ERROR_COMPILE)
        TRY(check_runtime(status, "target", why));
    json_t *entry = json_pack("{so so}", "name", view_text(kernel->name), text ? "source" : "error",
                              view_text(text ? text : weft_error_message()));
    weft_text_destroy(text);
    return MADE(json_array_append_new(list, entry) == 0, why);
}

bool task_translate(workshop *self, const message *request, message *reply, fault *why)
{
    const json_t *task = request->body;
    const char *name = text_at_or(task, "kernel", NULL);
    weft_program *program;
    const weft_kernel *named, *const *kernels = &named;
    size_t count = 1;
    TRY(workshop_compile(self, first_source(request), text_at_or(task, "optimizations", NULL),
                         &program, why));
    TRY(check_runtime(name ? weft_program_find_kernel(program, name, &named)
                           : weft_program_kernels(program, &kernels, &count),
                      "kernel", why));
    reply->body = json_pack("{ss s[]}", "target", text_at(task, "target"), "kernels");
    for (size_t index = 0; index < count; index++)
        TRY(translate(task, kernels[index], json_object_get(reply->body, "kernels"), why));
    return MADE(reply->body, why);
}

/* ---- Uploads ---- */

/* What a file holds depends on the argument that it is given to, so it is read as the type that can
 * take any file of its format. */
static bool find_shape(const format *type, block *file, shape *extent, report *outcome)
{
    if (type == &format_npy) {
        npy_header header;
        TRY(npy_header_parse(file, &header, outcome));
        *extent = header.shape;
        return true;
    }
    element kind =
        type == &format_png
            ? (element){WEFT_TYPE_HALF, 4, 4 * scalar_bytes(WEFT_TYPE_HALF)}
            : element_of_scalar(type == &format_csv ? WEFT_TYPE_DOUBLE : WEFT_TYPE_UCHAR);
    array values = {0};
    bool is_read = type->decode(file, kind, &values, outcome);
    *extent = values.shape;
    array_free(&values);
    return is_read;
}

bool task_describe_data(workshop *self, const message *request, message *reply, fault *why)
{
    (void)self;
    report outcome = {0};
    shape extent;
    const char *name = text_at(request->body, "name");
    const format *type = format_for_path(name, &outcome);
    if (!type)
        return FAIL(why, CAUSE_ARGUMENT, "name", "%s", outcome.error);
    if (!find_shape(type, &request->parts[0], &extent, &outcome))
        return FAIL(why, CAUSE_ARGUMENT, NULL, "%s: %s", name, outcome.error);
    reply->body = json_pack("{ss so}", "format", type->extension + 1, "shape", view_shape(&extent));
    return MADE(reply->body, why);
}
