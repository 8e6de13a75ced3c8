/* How the formats tell their caller what went wrong, or what was lost. They never print. */
#ifndef API_FORMATS_REPORT_H
#define API_FORMATS_REPORT_H

#include "platform/system.h"

#include <stdbool.h>

#define PRINTF_LIKE(position) PLATFORM_PRINTF(position, (position) + 1)

/* Start it as {0}. Long texts are cut. */
typedef struct report {
    char error[512];  /* Why the call returned false. */
    char notice[512]; /* What the user should know although the call succeeded; otherwise "". */
} report;

PRINTF_LIKE(2) void report_error(report *outcome, const char *pattern, ...);

/* Sets the error and is false, for `return REPORT_FAILURE(...)`. */
#define REPORT_FAILURE(...) (report_error(__VA_ARGS__), false)

/* Adds to the notice. */
PRINTF_LIKE(2) void report_notice(report *outcome, const char *pattern, ...);

#endif
