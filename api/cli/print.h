/* Exit statuses, and what the commands print in common. */
#ifndef API_CLI_PRINT_H
#define API_CLI_PRINT_H

#include "api/formats/report.h"

#include <jansson.h>
#include <stdio.h>
#include <weft/weft.h>

/* A function that returns anything but EXIT_OK has said why on standard error. */
typedef enum exit_status { EXIT_OK = 0, EXIT_FAILED = 1, EXIT_WRONG_CALL = 2 } exit_status;

/* Returns from the calling function unless `call` gives EXIT_OK. */
#define TRY(call)                                                                                  \
    do {                                                                                           \
        exit_status tried = (call);                                                                \
        if (tried != EXIT_OK)                                                                      \
            return tried;                                                                          \
    } while (0)

/* Prints a line on standard error, as "weft: LABEL: ...". */
PRINTF_LIKE(2) void print_message(const char *label, const char *pattern, ...);

#define NOTICE(...) print_message("notice", __VA_ARGS__)
#define FAIL(status, ...) (print_message("error", __VA_ARGS__), (status))
#define OUT_OF_MEMORY() FAIL(EXIT_FAILED, "not enough memory")

/* Prints the runtime's warnings. */
weft_log_function print_log;

/* Prints the runtime's message if `status` is a failure. */
exit_status check_status(weft_status status);

/* Prints what a format had to say about a file. */
exit_status check_report(bool succeeded, const report *outcome, const char *argument,
                         const char *file);

/* Prints and frees a document. NULL is taken as a lack of memory. */
exit_status print_json(json_t *document);

/* Fails if anything printed so far could not be written. */
exit_status flush_output(void);

/* "Float16 LongInteger", or "none". */
void print_features(weft_features features);

/* "saxpy(float a, global const float *x)" */
void print_signature(FILE *stream, const weft_kernel *kernel);

#endif
