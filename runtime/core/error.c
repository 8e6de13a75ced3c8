#include "core/error.h"

#include <stdio.h>
#include <string.h>

/* No struct of the interface comes near this, so a larger size was never set. */
enum { MAX_STRUCT_BYTES = 4096 };

static _Thread_local char message[4096];

const char *weft_error_message(void)
{
    return message;
}

void error_set(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
}

void error_append(const char *format, ...)
{
    size_t length = strlen(message);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message + length, sizeof message - length, format, arguments);
    va_end(arguments);
}

void sized_copy(void *to, size_t bytes, const void *from)
{
    size_t size = *(const size_t *)from;
    memset(to, 0, bytes);
    memcpy(to, from, size < bytes ? size : bytes);
}

weft_status sized_read(void *to, size_t bytes, const void *from, const char *type_name)
{
    if (!from) {
        memset(to, 0, bytes);
        return WEFT_OK;
    }
    size_t size = *(const size_t *)from;
    if (size < sizeof size || size > MAX_STRUCT_BYTES || size % sizeof(uint32_t) != 0)
        return FAIL(WEFT_ERROR_ARGUMENT, "the `size` of a %s is %zu: set it to sizeof the struct",
                    type_name, size);
    for (size_t i = bytes; i < size; i++)
        if (((const char *)from)[i])
            return FAIL(WEFT_ERROR_ARGUMENT, "a %s sets a field that Weft %s does not have",
                        type_name, weft_version());
    sized_copy(to, bytes, from);
    return WEFT_OK;
}
