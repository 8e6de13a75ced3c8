/* The files that --out asks for. None changes until all of them are written. */
#ifndef API_CLI_OUTPUTS_H
#define API_CLI_OUTPUTS_H

#include "api/cli/arguments.h"
#include "api/cli/files.h"

extern const option option_out;

typedef struct output {
    const argument *source;
    const char *path;
    const format *type;
    replacement file;
} output;

typedef struct outputs {
    output *items;
    size_t count;
} outputs;

/* Checks the names and paths, before the arguments are loaded. Free the outputs in any case. */
exit_status outputs_plan(outputs *all, const call *line, arguments *sources);

/* Checks that each format can hold its loaded argument. */
exit_status outputs_check(const outputs *all);

/* Writes the mapped arguments to temporary files. */
exit_status outputs_stage(outputs *all);
exit_status outputs_commit(outputs *all);

/* Removes the temporary files. Safe in a signal handler. */
void outputs_abandon(outputs *all);

/* Abandons what was not committed. Accepts zeroed outputs. */
void outputs_free(outputs *all);

#endif
