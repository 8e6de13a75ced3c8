/* Real numbers. MinGW's conversions follow the process's locale, and msvcrt.dll cannot give a
 * thread its own, so the text is translated. */
#include "platform/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void replace_first(char *text, char old, char new)
{
    char *place = strchr(text, old);
    if (place)
        *place = new;
}

/* The copy stops before any decimal comma in the text. */
bool platform_read_real(const char *text, bool is_single, double *value, char **end)
{
    char *copy = strndup(text, strspn(text, "+-.0123456789abcdefinptxyABCDEFINPTXY"));
    if (!copy)
        return false;
    replace_first(copy, '.', *localeconv()->decimal_point);
    char *stop = NULL;
    *value = is_single ? strtof(copy, &stop) : strtod(copy, &stop);
    if (end)
        *end = (char *)text + (stop - copy);
    free(copy);
    return true;
}

int platform_print_real(char *out, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, capacity, format, arguments);
    va_end(arguments);
    if (capacity && length > 0)
        replace_first(out, *localeconv()->decimal_point, '.');
    return length;
}
