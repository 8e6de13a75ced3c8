/* Hints come from the library and never from a user, so they are taken to be well formed. */
#include "api/hints/hint.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_argument(const hint_scope *scope, const char **text, hint_argument *found)
{
    size_t length = strcspn(*text, ".?)"), index = 0;
    const weft_parameter *const *parameters = scope->routine->parameters;
    while (
        index + 1 < scope->routine->parameter_count &&
        (strncmp(parameters[index]->name, *text, length) != 0 || parameters[index]->name[length]))
        index++;
    *text += length;
    return scope->find(scope->user, index, found);
}

static bool read_size(const hint_scope *scope, const char **text, size_t *size)
{
    if (isdigit((unsigned char)**text)) {
        char *end;
        *size = strtoull(*text, &end, 10);
        *text = end;
        return true;
    }
    bool is_bracketed = **text == '(';
    hint_argument named = {0};
    array_property property;
    *text += is_bracketed;
    if (!read_argument(scope, text, &named))
        return false;
    *size =
        array_parse_property(text, &property) ? array_measure(named.buffer, property) : named.size;
    for (size_t arm = 0, chosen = *size == 0; is_bracketed && *(*text)++ != ')'; arm++) {
        size_t unchosen;
        if (!read_size(scope, text, arm == chosen ? size : &unchosen))
            return false;
    }
    return true;
}

bool hint_size(const hint_scope *scope, const char *text, size_t *size)
{
    return read_size(scope, &text, size);
}

bool hint_shape(const hint_scope *scope, const char *text, shape *extent)
{
    *extent = (shape){0};
    do {
        if (!read_size(scope, &text, &extent->axes[extent->rank++]))
            return false;
    } while (*text++ == 'x');
    while (extent->rank > 2 && extent->axes[0] == 1)
        memmove(extent->axes, extent->axes + 1, --extent->rank * sizeof *extent->axes);
    return true;
}

bool hint_choice(const weft_parameter *parameter, const char *text, size_t *choice)
{
    for (*choice = 0; parameter->choices && parameter->choices[*choice]; ++*choice)
        if (strcmp(parameter->choices[*choice], text) == 0)
            return true;
    return false;
}

shape_text hint_print_choices(const weft_parameter *parameter)
{
    shape_text list = {""};
    for (const char *const *each = parameter->choices; *each; each++) {
        size_t used = strlen(list.text);
        snprintf(list.text + used, sizeof list.text - used, "%s%s",
                 !used     ? ""
                 : each[1] ? ", "
                           : " or ",
                 *each);
    }
    return list;
}

number hint_default(const weft_parameter *parameter)
{
    const weft_arg *usual = parameter->default_arg;
    return scalar_load(usual->type, usual->data ? usual->data : &usual->number);
}
