/* Formatting, and real numbers with a decimal point whatever the locale. */
#ifndef PLATFORM_TEXT_H
#define PLATFORM_TEXT_H

#include "platform/system.h"

/* A new string to be freed with free(), or NULL. */
char *platform_format(const char *format, ...) PLATFORM_PRINTF(1, 2);

/* As strtod(), or strtof() if `is_single`. False if memory ran out. */
bool platform_read_real(const char *text, bool is_single, double *value, char **end);

/* As snprintf(), for a format that is one conversion. Negative if memory ran out. */
int platform_print_real(char *out, size_t capacity, const char *format, ...) PLATFORM_PRINTF(3, 4);

#endif
