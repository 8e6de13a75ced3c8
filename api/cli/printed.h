/* Where the text of a kernel's printf goes. */
#ifndef API_CLI_PRINTED_H
#define API_CLI_PRINTED_H

#include "api/cli/print.h"
#include "api/formats/format.h"

typedef struct printed {
    FILE *stream;         /* NULL: nowhere. */
    bool is_kept, is_cut; /* In place of the stream; and memory ran out. */
    encoded kept;
} printed;

/* A weft_print_function for a `printed`. */
void printed_receive(void *user, const char *text, size_t bytes);

/* Gives what was kept as a string, or NULL if there is nothing. */
exit_status printed_view(printed *output, json_t **view);

/* Sends no more text anywhere. What was kept is written to `rescue`, unless that is NULL. */
void printed_end(printed *output, FILE *rescue);

#endif
