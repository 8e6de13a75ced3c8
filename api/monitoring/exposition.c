/* The lines of the text format. */
#include "api/monitoring/exposition.h"

#include "platform/text.h"

#include <float.h>
#include <math.h>
#include <string.h>

static void write_bytes(exposition *out, const char *data, size_t bytes)
{
    out->has_failed = out->has_failed || !encoded_append(&out->text, data, bytes, &(report){0});
}

void expose_text(exposition *out, const char *text)
{
    write_bytes(out, text, strlen(text));
}

char *expose_end(exposition *out)
{
    write_bytes(out, "", 1);
    if (out->has_failed)
        encoded_free(&out->text);
    return out->has_failed ? NULL : (char *)out->text.head;
}

void expose_family(exposition *out, const char *name, const char *type, const char *help)
{
    const char *const parts[] = {"# HELP ", name, " ", help, "\n# TYPE ", name, " ", type, "\n"};
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++)
        expose_text(out, parts[index]);
}

static void write_label(exposition *out, const char *name, const char *value)
{
    expose_text(out, name);
    expose_text(out, "=\"");
    for (; *value; value++) {
        if (*value == '\\' || *value == '"' || *value == '\n')
            expose_text(out, "\\");
        write_bytes(out, *value == '\n' ? "n" : value, 1);
    }
    expose_text(out, "\"");
}

static void write_value(exposition *out, double value)
{
    char digits[DBL_MAX_10_EXP + 8];
    if (platform_print_real(digits, sizeof digits, value == trunc(value) ? "%.0f" : "%.15g",
                            value) < 0)
        out->has_failed = true;
    else
        expose_text(out, digits);
}

void expose_series(exposition *out, const char *name, const char *const *labels, double value)
{
    expose_text(out, name);
    for (const char *const *label = labels; label && *label; label += 2) {
        expose_text(out, label == labels ? "{" : ",");
        write_label(out, label[0], label[1]);
    }
    expose_text(out, labels ? "} " : " ");
    write_value(out, value);
    expose_text(out, "\n");
}
