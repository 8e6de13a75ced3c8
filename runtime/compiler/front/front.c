/* The front end's stages in order, and the description of each kernel. */
#include "compiler/front/lower.h"

#include <string.h>

static void check_kernel_parameter(parser *p, const symbol *parameter)
{
    const type *t = parameter->type, *content = t->base ? t->base : t;
    const char *problem = NULL;
    if (!parameter->name)
        problem = "needs a name";
    else if (t->base && type_ir(t) == IR_PRIVATE)
        problem = "must point into the global, constant or local address space";
    else if (type_is_bool(t))
        problem = "cannot be a bool; use an int";
    else if (t->base ? content->kind == TYPE_POINTER : type_holds_pointers(t))
        problem = "cannot bring pointers from the host; pass offsets";
    if (problem)
        parser_error(p, parameter->location, "a kernel parameter of type '%s' %s", spell(p, t),
                     problem);
}

static weft_parameter describe_parameter(parser *p, const symbol *parameter)
{
    const type *t = parameter->type, *content = t->base ? t->base : t;
    weft_parameter result = {.size = sizeof result,
                             .hint = "",
                             .name = parameter->name ? parameter->name->text : "",
                             .type_name = spell(p, type_plain(t)),
                             .kind = !t->base                 ? WEFT_ARG_VALUE
                                     : type_ir(t) == IR_LOCAL ? WEFT_ARG_LOCAL
                                                              : WEFT_ARG_BUFFER,
                             .lanes = 1,
                             .alignment = type_alignment(content)};
    content = type_innermost(content);
    result.bytes = type_bytes(content) ? type_bytes(content) : 1;
    result.record = record_describe(p->memory, content->record);
    if (content->kind == TYPE_NUMBER) {
        result.type = type_is_bool(content) ? WEFT_TYPE_UCHAR : (weft_type)content->scalar;
        result.lanes = content->lanes;
    }
    return result;
}

static void describe_features(const feature_uses *uses, front_kernel *kernel)
{
    const weft_features halves = FEATURE_WIDENS_TO_FLOAT | FEATURE_ADDS_FLOATS;
    kernel->features = uses->all & ~halves;
    memcpy(kernel->feature_locations, uses->first, sizeof kernel->feature_locations);
    if ((uses->all & halves) != halves)
        return;
    kernel->features |= WEFT_FEATURE_MIXED_PRECISION;
    kernel->feature_locations[__builtin_ctz(WEFT_FEATURE_MIXED_PRECISION)] =
        uses->first[__builtin_ctzll(FEATURE_WIDENS_TO_FLOAT)];
}

static void finish_kernel(parser *p, function *f, front_kernel *kernel)
{
    f->kernel = kernel;
    kernel->name = f->name->text;
    kernel->location = f->location;
    memcpy(kernel->required_local, f->required_local, sizeof kernel->required_local);
    kernel->parameter_count = f->parameters.count;
    kernel->parameters = ARENA_ARRAY(p->memory, weft_parameter, f->parameters.count + 1);
    for (size_t i = 0; i < f->parameters.count; i++) {
        if (!f->image_use)
            check_kernel_parameter(p, f->parameters.items[i]);
        kernel->parameters[i] = describe_parameter(p, f->parameters.items[i]);
    }
    if (f->image_use) {
        kernel->refusal = front_error_text(
            p->state, *f->image_use,
            "kernel '%s' uses images or samplers, which Weft does not support", kernel->name);
        return;
    }
    kernel->function = lower_kernel(p->program, f);
    describe_features(&f->features, kernel);
}

void front_compile(arena *memory, const front_request *request, front_result *result)
{
    compilation *state = compilation_create(memory, request);
    register_keywords(state);
    program whole = {.state = state};
    parser p = parser_start(&whole, NULL, preprocess_source(state));
    parse_file(&p);

    size_t count = 0;
    for (size_t i = 0; i < whole.definitions.count; i++) {
        check_calls(&whole, whole.definitions.items[i]);
        count += whole.definitions.items[i]->is_kernel;
    }
    link_tables(&whole);
    *result = (front_result){.module = state->module,
                             .kernels = ARENA_ARRAY(memory, front_kernel, count + 1),
                             .relaxed_math = state->flags.relaxed_math,
                             .no_optimization = state->flags.no_optimization};
    for (size_t i = 0; i < whole.definitions.count; i++)
        if (whole.definitions.items[i]->is_kernel)
            finish_kernel(&p, whole.definitions.items[i], &result->kernels[result->kernel_count++]);
    front_kernel *kernel = result->kernels;
    for (size_t i = 0; i < whole.definitions.count; i++)
        if (whole.definitions.items[i]->is_kernel)
            inherit_from_children(state, whole.definitions.items[i], kernel++);
    result->sites = whole.sites.items;
    result->site_count = whole.sites.count;
    result->warnings = state->warnings.data;
}
