/* Builds text in memory, and keeps a kernel's names from meaning something else on the host. */
#include "api/compile/output.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

/* The keywords of C23 and C++23 that OpenCL C leaves free, then types and macros. */
static const char reserved[] =
    " alignas alignof and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await"
    " co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete"
    " dynamic_cast explicit export false friend mutable namespace new noexcept not not_eq nullptr"
    " operator or or_eq protected public reinterpret_cast requires static_assert static_cast"
    " template this thread_local throw true try typeid typename typeof typeof_unqual using virtual"
    " wchar_t xor xor_eq"
    " int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t size_t"
    " I NULL complex errno far imaginary interface linux near noreturn small stderr stdin stdout"
    " unix ";

void generated_append(generated *out, const char *text, size_t bytes)
{
    out->has_failed = out->has_failed || !encoded_append(&out->file, text, bytes, &(report){0});
}

void generated_print(generated *out, const char *pattern, ...)
{
    char *text = NULL;
    va_list values;
    va_start(values, pattern);
    int length = vasprintf(&text, pattern, values);
    va_end(values);
    out->has_failed |= length < 0;
    if (length < 0)
        return;
    generated_append(out, text, (size_t)length);
    free(text);
}

void generated_take(generated *out, generated *from)
{
    out->has_failed |= from->has_failed;
    generated_append(out, (const char *)from->file.head, from->file.head_bytes);
    encoded_free(&from->file);
}

/* "class_" gets one too, or it would meet what "class" becomes. */
const char *name_suffix(const char *name)
{
    size_t length = strlen(name);
    while (length && name[length - 1] == '_')
        length--;
    if (strncmp(name, "weft_", strlen("weft_")) == 0 ||
        strncmp(name, "WEFT_", strlen("WEFT_")) == 0)
        return "_";
    for (const char *space = reserved; space[1]; space = strchr(space + 1, ' '))
        if (strncmp(space + 1, name, length) == 0 && space[1 + length] == ' ')
            return "_";
    return "";
}

bool name_is_identifier(const char *name)
{
    return *name && strchr(LETTERS, *name) && !name[strspn(name, LETTERS "0123456789")];
}
