/* The forms that an argument's value may take. One that refers to another argument loads that one
 * first, so their order does not matter. */
#include "api/arguments/arguments.h"
#include "api/formats/fill.h"
#include "api/formats/format.h"
#include "api/hints/hint.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Returns from the calling function unless `call` succeeds. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        if (!(call))                                                                               \
            return false;                                                                          \
    } while (0)

static bool load(arguments *all, argument *item);

/* What follows `prefix` in `text`, or NULL if the text starts otherwise. */
static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static const char *accepted_forms(const weft_parameter *parameter)
{
    bool numbers = parameter->type != WEFT_TYPE_BYTES;
    if (parameter->kind == WEFT_ARG_LOCAL)
        return "local:BYTES, with at least 1 byte";
    if (parameter->kind == WEFT_ARG_BUFFER)
        return numbers ? "@FILE, zeros:SHAPE, iota:SHAPE, random:SHAPE, like:ARG, null, or a list "
                         "such as 1,2,3 (write one number as '1,')"
                       : "@FILE, zeros:SHAPE, like:ARG or null";
    if (!numbers)
        return "@FILE";
    return parameter->lanes > 1 ? "a number for each lane, with commas between them, or @FILE"
                                : "a number, ARG.length, ARG.width, ARG.height or @FILE";
}

static bool expected(arguments *all, const argument *item, const char *what)
{
    return ARGUMENT_WRONG(all, item, "argument '%s' (%s) cannot be '%s': expected %s",
                          item->parameter->name, item->parameter->type_name, item->text, what);
}

static bool wrong_form(arguments *all, const argument *item)
{
    return expected(all, item,
                    item->parameter->choices ? hint_print_choices(item->parameter).text
                                             : accepted_forms(item->parameter));
}

static bool create_values(arguments *all, argument *item, const shape *extent)
{
    report outcome = {0};
    element kind = element_of_parameter(item->parameter);
    return arguments_check(all, item, item->text,
                           array_create(&item->values, kind, extent, &outcome), &outcome);
}

/* ---- References to other arguments ---- */

static bool load_referenced(arguments *all, const char *user, const char *name, size_t length,
                            const array **values)
{
    argument *item = arguments_find(all, name, length);
    if (!item)
        return ARGUMENT_WRONG(all, NULL, "'%s' refers to '%.*s', but there is no such argument",
                              user, (int)length, name);
    if (!item->text && !all->kernel->is_routine)
        return ARGUMENT_WRONG(all, NULL, "'%s' refers to '%s', which the call does not give", user,
                              item->parameter->name);
    if (item->state == ARGUMENT_LOADING)
        return ARGUMENT_WRONG(all, NULL,
                              "'%s' refers to '%s', which depends on it through '%s': a cycle; "
                              "give one of them a shape of its own",
                              user, item->parameter->name, item->text);
    TRY(load(all, item));
    if (!argument_is_buffer(item))
        return ARGUMENT_WRONG(all, NULL, "'%s' refers to '%s', which is not a buffer with a shape",
                              user, item->parameter->name);
    *values = &item->values;
    return true;
}

/* Like arguments_parse_size(), for ARG.PROPERTY alone. */
static bool parse_property(arguments *all, const char *user, const char **text, size_t *size)
{
    const char *dot = *text;
    /* An index ends with its digits, so that the 2x of 2xin.width is not taken for a name. */
    bool by_index = isdigit((unsigned char)*dot);
    while (isdigit((unsigned char)*dot) ||
           (!by_index && (isalpha((unsigned char)*dot) || *dot == '_')))
        dot++;
    const char *rest = dot;
    array_property property;
    const array *values;
    if (!array_parse_property(&rest, &property))
        return true;
    TRY(load_referenced(all, user, *text, dot - *text, &values));
    *size = array_measure(values, property);
    *text = rest;
    return true;
}

bool arguments_parse_size(arguments *all, const char *user, const char **text, size_t *size)
{
    const char *start = *text;
    TRY(parse_property(all, user, text, size));
    if (*text != start || !isdigit((unsigned char)*start))
        return true;
    char *end;
    errno = 0;
    *size = strtoull(start, &end, 10);
    if (errno == 0)
        *text = end;
    return true;
}

static bool load_like(arguments *all, argument *item, const char *name)
{
    const array *model;
    report outcome = {0};
    TRY(load_referenced(all, item->parameter->name, name, strlen(name), &model));
    element kind = element_of_parameter(item->parameter);
    return arguments_check(all, item, item->text,
                           array_create_like(&item->values, kind, model, &outcome), &outcome);
}

/* ---- Shapes ---- */

static bool load_zeros(arguments *all, argument *item, const char *text)
{
    shape extent = {0};
    do {
        const char *start = text;
        TRY(arguments_parse_size(all, item->parameter->name, &text, &extent.axes[extent.rank++]));
        if (text == start || (*text != 'x' && *text != '\0') || extent.rank == SHAPE_MAX_RANK)
            return expected(all, item, "a shape such as 1024 or 1080x1920");
    } while (*text++ == 'x');
    uint32_t lanes = item->parameter->lanes;
    if (lanes > 1 && extent.rank > 1 && extent.axes[extent.rank - 1] == lanes)
        extent.rank--;
    return create_values(all, item, &extent);
}

static bool load_iota(arguments *all, argument *item, const char *text)
{
    TRY(load_zeros(all, item, text));
    fill_iota(&item->values);
    return true;
}

static bool load_random(arguments *all, argument *item, const char *text)
{
    TRY(load_zeros(all, item, text));
    fill_random(&item->values, all->seed, item - all->items);
    return true;
}

static bool load_local(arguments *all, argument *item)
{
    const char *text = after(item->text, "local:");
    if (text)
        TRY(arguments_parse_size(all, item->parameter->name, &text, &item->local_bytes));
    return text && *text == '\0' && item->local_bytes > 0 ? true : wrong_form(all, item);
}

/* ---- Numbers ---- */

static bool store_number(arguments *all, argument *item, const char *text, size_t index)
{
    weft_type type = item->parameter->type;
    void *to = array_scalar(&item->values, index);
    const char *rest = text;
    size_t size = 0;
    TRY(parse_property(all, item->parameter->name, &rest, &size));
    bool is_size = (rest != text && *rest == '\0') || hint_choice(item->parameter, text, &size);
    scalar_fit fit =
        is_size ? scalar_store(type, to, number_from_count(size)) : scalar_parse(type, to, text);
    if (fit == SCALAR_MALFORMED)
        return wrong_form(all, item);
    if (fit == SCALAR_UNFIT)
        return ARGUMENT_WRONG(all, item, "argument '%s': %s does not fit %s (%s)",
                              item->parameter->name, text, scalar_name(type), scalar_range(type));
    return true;
}

static bool store_numbers(arguments *all, argument *item, size_t count)
{
    const char *text = item->text;
    for (size_t index = 0; index < count; index++) {
        size_t length = strcspn(text, ",");
        char *one = strndup(text, length);
        bool stored = one ? store_number(all, item, one, index)
                          : ARGUMENT_FAILED(all, item, "not enough memory");
        free(one);
        TRY(stored);
        text += length + 1;
    }
    return true;
}

static bool load_numbers(arguments *all, argument *item)
{
    const weft_parameter *parameter = item->parameter;
    bool buffer = parameter->kind == WEFT_ARG_BUFFER;
    size_t count = 1;
    for (const char *at = item->text; *at; at++)
        count += at[0] == ',' && at[1] != '\0';
    /* A lone number for a buffer is more likely meant as its size than as its contents. */
    if (parameter->type == WEFT_TYPE_BYTES ||
        (buffer ? !strchr(item->text, ',') : count != parameter->lanes))
        return wrong_form(all, item);
    if (count % parameter->lanes != 0)
        return expected(all, item, "a number for each lane of each vector");
    TRY(create_values(all, item, &(shape){1, {count / parameter->lanes}}));
    return store_numbers(all, item, count);
}

/* ---- Files ---- */

/* `channels` is 0 unless the picture's channels are to be kept apart. */
static bool read_values(arguments *all, argument *item, const char *path, uint32_t channels)
{
    report outcome = {0};
    const format *type = format_for_path(path, &outcome);
    if (!type || (channels && type != &format_png))
        return expected(all, item, channels ? "a .png file" : "a .npy, .png, .csv or .bin file");
    element kind = element_of_parameter(item->parameter);
    block file = {0};
    bool decoded = all->host.read(all->host.user, path, &file, &outcome) &&
                   (channels ? png_decode_channels(&file, kind, channels, &item->values, &outcome)
                             : type->decode(&file, kind, &item->values, &outcome));
    block_free(&file);
    if (decoded && item->parameter->kind == WEFT_ARG_VALUE &&
        item->values.memory.bytes != kind.bytes)
        return ARGUMENT_FAILED(all, item, "argument '%s': %s gives %zu bytes, but one %s has %zu",
                               item->parameter->name, path, item->values.memory.bytes,
                               item->parameter->type_name, kind.bytes);
    return arguments_check(all, item, path, decoded, &outcome);
}

static bool load_file(arguments *all, argument *item, const char *path)
{
    return read_values(all, item, path, 0);
}

static bool load_rgb(arguments *all, argument *item, const char *path)
{
    return read_values(all, item, path, 3);
}

static bool load_rgba(arguments *all, argument *item, const char *path)
{
    return read_values(all, item, path, 4);
}

/* ---- Choosing the form ---- */

static const struct form {
    const char *prefix;
    bool (*load)(arguments *all, argument *item, const char *rest);
    bool for_values;
    bool for_structs;
} forms[] = {
    {"@", load_file, true, true},           {"zeros:", load_zeros, false, true},
    {"like:", load_like, false, true},      {"iota:", load_iota, false, false},
    {"random:", load_random, false, false}, {"rgb:@", load_rgb, false, false},
    {"rgba:@", load_rgba, false, false},
};

static bool load_any_form(arguments *all, argument *item)
{
    const weft_parameter *parameter = item->parameter;
    if (parameter->kind == WEFT_ARG_LOCAL)
        return load_local(all, item);
    if (parameter->kind == WEFT_ARG_BUFFER && strcmp(item->text, "null") == 0)
        return true;
    for (const struct form *form = forms; form < forms + sizeof forms / sizeof *forms; form++) {
        const char *rest = after(item->text, form->prefix);
        if (rest && (form->for_values || parameter->kind == WEFT_ARG_BUFFER) &&
            (form->for_structs || parameter->type != WEFT_TYPE_BYTES))
            return form->load(all, item, rest);
    }
    return load_numbers(all, item);
}

/* ---- What a routine takes for an argument that is left out ---- */

static bool find_for_hint(void *user, size_t index, hint_argument *found)
{
    arguments *all = user;
    argument *item = &all->items[index];
    if (item->state == ARGUMENT_LOADING)
        return ARGUMENT_WRONG(all, item, "argument '%s' depends on itself through '%s': a cycle",
                              item->parameter->name, item->text);
    TRY(load(all, item));
    if (!item->values.memory.data)
        return ARGUMENT_WRONG(all, item, "argument '%s' cannot be null", item->parameter->name);
    *found = (hint_argument){.buffer = &item->values};
    if (item->parameter->kind == WEFT_ARG_VALUE)
        found->size = scalar_load(item->parameter->type, item->values.memory.data).magnitude;
    return true;
}

static bool load_usual(arguments *all, argument *item)
{
    const weft_parameter *parameter = item->parameter;
    hint_scope scope = {all->kernel, find_for_hint, all};
    if (!parameter_is_optional(parameter))
        return ARGUMENT_WRONG(all, item, "argument '%s' (%s) is missing", parameter->name,
                              parameter->type_name);
    item->text = *parameter->hint ? parameter->hint : "its default";
    if (after(item->text, "like:"))
        return load_any_form(all, item);
    shape extent = {1, {1}};
    if (parameter->kind == WEFT_ARG_BUFFER)
        return hint_shape(&scope, after(item->text, "zeros:"), &extent) &&
               create_values(all, item, &extent);
    size_t size = 0;
    TRY(create_values(all, item, &extent));
    TRY(!*parameter->hint || hint_size(&scope, parameter->hint, &size));
    number value = *parameter->hint ? number_from_count(size) : hint_default(parameter);
    return scalar_store(parameter->type, item->values.memory.data, value) != SCALAR_UNFIT ||
           ARGUMENT_WRONG(all, item, "argument '%s': %s is %zu, which is too large",
                          parameter->name, item->text, size);
}

static bool load(arguments *all, argument *item)
{
    if (item->state == ARGUMENT_LOADED || (!item->text && !all->kernel->is_routine))
        return true;
    item->state = ARGUMENT_LOADING;
    if (!(item->text ? load_any_form(all, item) : load_usual(all, item))) {
        if (!all->fault.culprit)
            all->fault.culprit = item;
        return false;
    }
    if (item->saved_as_picture)
        array_mark_picture(&item->values);
    item->state = ARGUMENT_LOADED;
    return true;
}

bool arguments_load(arguments *all)
{
    for (size_t index = 0; index < all->count; index++)
        TRY(load(all, &all->items[index]));
    return true;
}
