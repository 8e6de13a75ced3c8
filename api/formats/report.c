/* Errors and notices, as text for the caller to show. */
#include "api/formats/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void report_error(report *outcome, const char *pattern, ...)
{
    va_list values;
    va_start(values, pattern);
    vsnprintf(outcome->error, sizeof outcome->error, pattern, values);
    va_end(values);
}

void report_notice(report *outcome, const char *pattern, ...)
{
    size_t used = strlen(outcome->notice);
    if (used > 0) {
        snprintf(outcome->notice + used, sizeof outcome->notice - used, "; ");
        used = strlen(outcome->notice);
    }
    va_list values;
    va_start(values, pattern);
    vsnprintf(outcome->notice + used, sizeof outcome->notice - used, pattern, values);
    va_end(values);
}
