/* From a measured file to the runtime's calls. The runtime checks scalars' types and the flow of
 * data, and its messages name the stage as these do. */
#include "api/formats/grid.h"
#include "api/hints/hint.h"
#include "api/pipeline/reader.h"

#include <stdlib.h>
#include <string.h>

typedef struct builder {
    pipeline_file *file;
    weft_program *const *programs;
    bool keeps_pins;
    weft_pipeline *pipeline;
    report *outcome;
} builder;

typedef struct stage_value {
    pipeline_symbol *buffer;                  /* Or NULL. */
    unsigned char fixed[16 * sizeof(double)]; /* The largest vector. */
} stage_value;

/* A stage on its way to the runtime. The arrays have an entry for each parameter. */
typedef struct draft {
    weft_stage stage;
    weft_range range;
    weft_stage_arg *args;
    stage_value *values;
    const builder *owner;
    json_t *given; /* Its "args". */
} draft;

static bool accepted(const builder *self, weft_status status)
{
    return status == WEFT_OK || REPORT_FAILURE(self->outcome, "%s", weft_error_message());
}

static bool add_symbol(const builder *self, const pipeline_symbol *symbol)
{
    const weft_parameter *parameter = &symbol->parameter;
    if (parameter->kind == WEFT_ARG_VALUE) {
        weft_arg value =
            weft_arg_value(parameter->type, symbol->value.values->memory.data, symbol->bytes);
        return accepted(self, weft_pipeline_add_scalar(self->pipeline, parameter->name, value));
    }
    /* In a sketch, a size that is known must not seem to differ from one that is not. */
    size_t bytes = self->file->is_sketch ? 0 : symbol->bytes;
    return accepted(self, weft_pipeline_add_buffer(self->pipeline, parameter->name, symbol->role,
                                                   parameter->type, bytes));
}

/* ---- Kernels ---- */

static void report_unknown_kernel(const builder *self, const char *name)
{
    guess search = {.wrong = name};
    for (size_t source = 0; source < self->file->source_count; source++) {
        const weft_kernel *const *kernels;
        size_t count;
        if (!accepted(self, weft_program_kernels(self->programs[source], &kernels, &count)))
            return;
        for (size_t index = 0; index < count; index++)
            guess_offer(&search, kernels[index]->name);
    }
    guess_report(&search, "kernel", self->outcome);
}

static bool find_kernel(const builder *self, const char *name, const weft_kernel **kernel)
{
    const char *home = NULL, *routine = pipeline_routine_name(name);
    weft_program *library = self->programs[self->file->source_count];
    if (routine)
        return accepted(self, weft_program_find_kernel(library, routine, kernel));
    for (size_t source = 0; source < self->file->source_count; source++) {
        const weft_kernel *found;
        if (weft_program_find_kernel(self->programs[source], name, &found) != WEFT_OK)
            continue;
        if (home)
            return REPORT_FAILURE(self->outcome, "both %s and %s have a kernel '%s'", home,
                                  self->file->sources[source], name);
        home = self->file->sources[source];
        *kernel = found;
    }
    if (!home && weft_program_find_kernel(library, name, kernel) == WEFT_OK)
        report_error(self->outcome, "unknown kernel '%s'; for the library's, write \"lib:%s\"",
                     name, name);
    else if (!home)
        report_unknown_kernel(self, name);
    return home != NULL;
}

/* ---- Arguments ---- */

static bool read_local(const builder *self, const char *text, size_t least, weft_stage_arg *arg)
{
    if (!text || strncmp(text, "local:", 6) != 0)
        return REPORT_FAILURE(self->outcome, "expected \"local:BYTES\"");
    size_t bytes = 0;
    json_t *size = json_string(text + 6);
    bool is_read = reader_size(self->file, size, &bytes, self->outcome);
    json_decref(size);
    arg->fixed = weft_arg_local(self->file->is_sketch && bytes == 0 ? least : bytes);
    return is_read;
}

static bool read_pointer(const builder *self, const char *name, const weft_parameter *parameter,
                         pipeline_symbol **buffer)
{
    if (!name)
        return REPORT_FAILURE(self->outcome, "expected a buffer's name, or null");
    if (!reader_buffer(self->file, name, buffer, self->outcome))
        return false;
    element held = element_of_parameter(&(*buffer)->parameter);
    element wanted = element_of_parameter(parameter);
    bool is_void = wanted.type == WEFT_TYPE_BYTES && wanted.bytes == 1;
    return is_void ||
           (held.type == wanted.type && held.lanes == wanted.lanes && held.bytes == wanted.bytes) ||
           REPORT_FAILURE(self->outcome, "the buffer '%s' holds %s, not %s", name,
                          element_name(held).text, element_name(wanted).text);
}

static bool read_argument(draft *made, size_t index);

static bool find_for_hint(void *user, size_t index, hint_argument *found)
{
    draft *made = user;
    const weft_parameter *parameter = made->stage.kernel->parameters[index];
    const stage_value *value = &made->values[index];
    if (!WITHIN(read_argument(made, index), made->owner->outcome, "from '%s'", parameter->name))
        return false;
    *found = (hint_argument){.buffer = value->buffer ? value->buffer->value.values : NULL};
    if (parameter->kind == WEFT_ARG_VALUE)
        found->size = scalar_load(parameter->type, value->fixed).magnitude;
    return true;
}

/* A routine's recipe depends on its sizes, so a scalar gives one the value that it has now. */
static bool read_routine_value(draft *made, json_t *given, size_t index)
{
    const builder *self = made->owner;
    const weft_parameter *parameter = made->stage.kernel->parameters[index];
    unsigned char *to = made->values[index].fixed;
    const char *text = json_string_value(given);
    hint_scope scope = {made->stage.kernel, find_for_hint, made};
    size_t size = 0;
    made->args[index].fixed = weft_arg_value(parameter->type, to, parameter->bytes);
    if (given && !(text && hint_choice(parameter, text, &size)))
        return reader_value(self->file, given, element_of_parameter(parameter), to,
                            self->outcome) ||
               (parameter->choices &&
                REPORT_FAILURE(self->outcome, "expected %s", hint_print_choices(parameter).text));
    if (!given && *parameter->hint && !hint_size(&scope, parameter->hint, &size))
        return false;
    number value = given || *parameter->hint ? number_from_count(size) : hint_default(parameter);
    return scalar_store(parameter->type, to, value) != SCALAR_UNFIT ||
           REPORT_FAILURE(self->outcome, "%s is %zu, which is too large", parameter->hint, size);
}

static bool read_argument(draft *made, size_t index)
{
    const builder *self = made->owner;
    const weft_parameter *parameter = made->stage.kernel->parameters[index];
    json_t *given = json_object_get(made->given, parameter->name);
    const char *text = json_string_value(given);
    weft_stage_arg *arg = &made->args[index];
    stage_value *value = &made->values[index];
    bool is_routine = made->stage.kernel->is_routine;
    if (is_routine && parameter->kind == WEFT_ARG_VALUE &&
        (given ? parameter->type == WEFT_TYPE_UINT : parameter_is_optional(parameter)))
        return read_routine_value(made, given, index);
    if (!given)
        return REPORT_FAILURE(self->outcome, "it is missing from \"args\"");
    if (parameter->kind == WEFT_ARG_LOCAL)
        return read_local(self, text, parameter->bytes, arg);
    if (parameter->kind == WEFT_ARG_BUFFER) {
        *arg = (weft_stage_arg){text, weft_arg_buffer(NULL)};
        return (json_is_null(given) && !is_routine) ||
               read_pointer(self, text, parameter, &value->buffer);
    }
    if (text && reader_is_name(text)) {
        pipeline_symbol *named;
        arg->name = text;
        return reader_symbol(self->file, text, &named, self->outcome);
    }
    arg->fixed = weft_arg_value(parameter->type, value->fixed, parameter->bytes);
    return reader_value(self->file, given, element_of_parameter(parameter), value->fixed,
                        self->outcome);
}

static bool check_argument_name(const builder *self, const weft_kernel *kernel, const char *name)
{
    guess search = {.wrong = name};
    for (size_t index = 0; index < kernel->parameter_count; index++) {
        if (strcmp(name, kernel->parameters[index]->name) == 0)
            return true;
        guess_offer(&search, kernel->parameters[index]->name);
    }
    guess_report(&search, "argument", self->outcome);
    return false;
}

static bool read_arguments(const builder *self, json_t *args, draft *made)
{
    const weft_kernel *kernel = made->stage.kernel;
    if (args && !json_is_object(args))
        return REPORT_FAILURE(self->outcome, "\"args\" must be an object, with a key for each");
    for (void *at = json_object_iter(args); at; at = json_object_iter_next(args, at))
        if (!check_argument_name(self, kernel, json_object_iter_key(at)))
            return false;
    made->stage.args = made->args = calloc(kernel->parameter_count + 1, sizeof *made->args);
    made->values = calloc(kernel->parameter_count + 1, sizeof *made->values);
    made->stage.arg_count = kernel->parameter_count;
    made->owner = self;
    made->given = args;
    if (!made->args || !made->values)
        return REPORT_FAILURE(self->outcome, "not enough memory");
    for (size_t index = 0; index < kernel->parameter_count; index++) {
        const weft_parameter *parameter = kernel->parameters[index];
        if (!WITHIN(read_argument(made, index), self->outcome, "argument '%s' (%s)",
                    parameter->name, parameter->type_name))
            return false;
    }
    return true;
}

/* ---- Ranges ---- */

static bool read_grid_sizes(const builder *self, json_t *entry, const char *key, grid_sizes *sizes)
{
    json_t *value = json_object_get(entry, key);
    size_t count = 0;
    if (value && !WITHIN(reader_sizes(self->file, value, 3, sizes->axes, &count, self->outcome),
                         self->outcome, "\"%s\"", key))
        return false;
    sizes->count = count;
    return true;
}

static const pipeline_symbol *find_model(const draft *made)
{
    const pipeline_symbol *model = NULL;
    const weft_parameter *best = NULL;
    for (size_t index = 0; index < made->stage.arg_count; index++) {
        const weft_parameter *parameter = made->stage.kernel->parameters[index];
        if (made->values[index].buffer && grid_prefers(parameter, best)) {
            model = made->values[index].buffer;
            best = parameter;
        }
    }
    return model;
}

/* `model` gave the range, unless it is NULL. */
static void guard_buffers(const builder *self, const draft *made, const pipeline_symbol *model)
{
    for (size_t index = 0; index < made->stage.arg_count; index++) {
        const pipeline_symbol *buffer = made->values[index].buffer;
        if (buffer &&
            grid_guard(&made->range, made->stage.kernel->parameters[index], buffer->value.values) &&
            model)
            report_notice(self->outcome,
                          "stage %zu (%s): '%s' has %zu elements, fewer than the %zu work-items "
                          "that the shape of '%s' gives; if that is meant, give \"global\"",
                          self->file->stage_count, made->stage.name, buffer->parameter.name,
                          array_length(buffer->value.values), grid_items(&made->range),
                          model->parameter.name);
    }
}

static bool read_range(const builder *self, json_t *entry, draft *made)
{
    grid_request request = {.prefix = ""};
    if (!read_grid_sizes(self, entry, "global", &request.global) ||
        !read_grid_sizes(self, entry, "local", &request.local) ||
        !read_grid_sizes(self, entry, "offset", &request.offset))
        return false;
    if (made->stage.kernel->is_routine) {
        made->stage.range = NULL;
        return grid_refuse_request(&request, self->outcome);
    }
    for (uint32_t axis = 0; axis < request.local.count && self->file->is_sketch; axis++)
        if (request.local.axes[axis] == 0)
            request.local.count = 0;
    const pipeline_symbol *model = request.global.count ? NULL : find_model(made);
    if (!grid_choose(&request, made->stage.kernel, model ? model->value.values : NULL, &made->range,
                     self->outcome))
        return false;
    if (!self->file->is_sketch)
        guard_buffers(self, made, model);
    return true;
}

/* ---- Stages and repeats ---- */

static bool read_stage(const builder *self, json_t *entry, draft *made)
{
    static const char *const keys[] = {"kernel", "name",   "args",   "global",
                                       "local",  "offset", "device", NULL};
    const char *kernel, *name, *device;
    if (!reader_check_keys(entry, keys, self->outcome) ||
        !reader_text(entry, "kernel", true, &kernel, self->outcome) ||
        !reader_text(entry, "name", false, &name, self->outcome) ||
        !reader_text(entry, "device", false, &device, self->outcome))
        return false;
    made->stage.device = self->keeps_pins ? device : NULL;
    return find_kernel(self, kernel, &made->stage.kernel) &&
           read_arguments(self, json_object_get(entry, "args"), made) &&
           read_range(self, entry, made);
}

static bool add_stage(const builder *self, json_t *entry)
{
    if (++self->file->stage_count > PIPELINE_MAX_STAGES)
        return REPORT_FAILURE(self->outcome, "a pipeline may have at most %d stages",
                              PIPELINE_MAX_STAGES);
    const char *name = json_string_value(json_object_get(entry, "name"));
    name = name ? name : json_string_value(json_object_get(entry, "kernel"));
    draft made = {.stage = {sizeof made.stage, name ? name : "no kernel", .range = &made.range}};
    bool added = WITHIN(read_stage(self, entry, &made), self->outcome, "stage %zu (%.80s)",
                        self->file->stage_count, made.stage.name) &&
                 accepted(self, weft_pipeline_add_stage(self->pipeline, &made.stage));
    free(made.args);
    free(made.values);
    return added;
}

static bool read_swaps(const builder *self, json_t *pairs, const char **names)
{
    static const char form[] = "\"swap\" must be a list of pairs, as in [[\"a\", \"b\"]]";
    if (pairs && !json_is_array(pairs))
        return REPORT_FAILURE(self->outcome, "%s", form);
    for (size_t index = 0; index < 2 * json_array_size(pairs); index++) {
        json_t *pair = json_array_get(pairs, index / 2);
        pipeline_symbol *buffer;
        names[index] = json_string_value(json_array_get(pair, index % 2));
        if (!names[index] || json_array_size(pair) != 2)
            return REPORT_FAILURE(self->outcome, "%s", form);
        if (!reader_buffer(self->file, names[index], &buffer, self->outcome))
            return false;
    }
    return true;
}

static bool read_repeat(const builder *self, json_t *entry, size_t *times, const char **swaps)
{
    static const char *const keys[] = {"repeat", "swap", "stages", NULL};
    json_t *count = json_object_get(entry, "repeat");
    if (!reader_check_keys(entry, keys, self->outcome) ||
        !WITHIN(reader_size(self->file, count, times, self->outcome), self->outcome, "\"repeat\""))
        return false;
    if (*times > PIPELINE_MAX_TIMES)
        return REPORT_FAILURE(self->outcome, "it may run at most %d times, not %zu",
                              PIPELINE_MAX_TIMES, *times);
    return read_swaps(self, json_object_get(entry, "swap"), swaps);
}

static bool add_stages(const builder *self, json_t *owner, bool is_repeated);

static bool add_repeat(const builder *self, json_t *entry)
{
    size_t before = self->file->stage_count, times = 0;
    size_t pairs = json_array_size(json_object_get(entry, "swap"));
    const char **swaps = calloc(2 * pairs + 1, sizeof *swaps);
    if (!swaps)
        return REPORT_FAILURE(self->outcome, "not enough memory");
    bool added =
        WITHIN(read_repeat(self, entry, &times, swaps), self->outcome, "the repeat from stage %zu",
               before + 1) &&
        add_stages(self, entry, true) &&
        accepted(self, weft_pipeline_repeat(self->pipeline, self->file->stage_count - before, times,
                                            swaps, pairs));
    free(swaps);
    return added;
}

static bool add_stages(const builder *self, json_t *owner, bool is_repeated)
{
    json_t *list = json_object_get(owner, "stages");
    if (json_array_size(list) == 0)
        return REPORT_FAILURE(self->outcome, "%s needs \"stages\": a list of at least one",
                              is_repeated ? "a repeat" : "a pipeline");
    for (size_t index = 0; index < json_array_size(list); index++) {
        json_t *entry = json_array_get(list, index);
        bool is_repeat = json_object_get(entry, "stages") || json_object_get(entry, "repeat");
        if (is_repeat && is_repeated)
            return REPORT_FAILURE(self->outcome, "the repeat from stage %zu: repeats do not nest",
                                  self->file->stage_count + 1);
        if (!(is_repeat ? add_repeat(self, entry) : add_stage(self, entry)))
            return false;
    }
    return true;
}

bool pipeline_file_build(pipeline_file *file, weft_program *const *programs, bool keeps_pins,
                         weft_pipeline *pipeline, report *outcome)
{
    builder self = {file, programs, keeps_pins, pipeline, outcome};
    file->stage_count = 0;
    for (size_t index = 0; index < file->symbol_count; index++)
        if (!add_symbol(&self, &file->symbols[index]))
            return false;
    return add_stages(&self, file->document, false);
}
