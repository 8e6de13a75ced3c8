/* The part of text.h that is the same everywhere. */
#include "platform/text.h"

#include <stdarg.h>

char *platform_format(const char *format, ...)
{
    char *result = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&result, format, arguments);
    va_end(arguments);
    return length < 0 ? NULL : result;
}
