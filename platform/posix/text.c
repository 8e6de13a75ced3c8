/* Real numbers, with the thread in the C locale for the length of each call. */
#include "platform/text.h"

#include <locale.h>
#include <stdarg.h>
#include <stdlib.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

/* Gives the thread's own locale, or 0. */
static locale_t enter_c_locale(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

bool platform_read_real(const char *text, bool is_single, double *value, char **end)
{
    locale_t own = enter_c_locale();
    if (!own)
        return false;
    *value = is_single ? strtof(text, end) : strtod(text, end);
    freelocale(uselocale(own));
    return true;
}

int platform_print_real(char *out, size_t capacity, const char *format, ...)
{
    locale_t own = enter_c_locale();
    if (!own)
        return -1;
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(out, capacity, format, arguments);
    va_end(arguments);
    freelocale(uselocale(own));
    return length;
}
