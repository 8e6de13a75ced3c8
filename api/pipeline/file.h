/* Pipeline files, which docs/pipelines.md describes. Read one, compile its sources, measure it with
 * the values that the user gave, and build it. Nothing here prints or opens a file. */
#ifndef API_PIPELINE_FILE_H
#define API_PIPELINE_FILE_H

#include "api/formats/array.h"

#include <jansson.h>

enum {
    PIPELINE_VERSION = 1,
    PIPELINE_MAX_BYTES = 4 << 20,
    PIPELINE_MAX_SOURCES = 64,
    PIPELINE_MAX_NAMES = 4096, /* Buffers and scalars together. */
    PIPELINE_MAX_NAME_BYTES = 64,
    PIPELINE_MAX_STAGES = 4096,
    PIPELINE_MAX_TIMES = 1000000000
};

#define PIPELINE_LIBRARY_PREFIX "lib:"

/* What follows the prefix, or NULL if `name` does not start with it. */
const char *pipeline_routine_name(const char *name);

typedef struct pipeline_symbol pipeline_symbol;

typedef struct pipeline_file {
    const char *sources[PIPELINE_MAX_SOURCES]; /* As they are written. */
    size_t source_count;
    /* What a user may give, as if to one kernel: inputs and outputs, then scalars. */
    weft_kernel signature;
    size_t stage_count; /* Known once it is built. */

    /* The rest is private. */
    json_t *document;
    json_t *numbers; /* From a name to its place in `symbols`. */
    pipeline_symbol *symbols;
    size_t symbol_count;
    const weft_parameter **parameters;
    size_t depth; /* Of the references being followed. */
    bool is_sketch;
} pipeline_file;

/* Checks all but the stages and the sizes. `name` becomes that of the signature, and is not copied.
 * Free the file whether or not this succeeds. */
bool pipeline_file_read(pipeline_file *file, const char *name, const block *text, report *outcome);

/* For a parameter of the signature: whether the file says how to make it, and a scalar's "default"
 * as it is written, or NULL. */
bool pipeline_file_is_optional(const pipeline_file *file, const char *name);
json_t *pipeline_file_default(const pipeline_file *file, const char *name);

/* Accepts a zeroed file. */
void pipeline_file_free(pipeline_file *file);

typedef struct pipeline_value {
    array *values; /* Zeroed if the user gave nothing. */
    bool saved_as_picture;
} pipeline_value;

/* Takes a value for each parameter of the signature, checks those that were given, and makes the
 * others. The arrays stay the caller's, and must last until the file is built.
 *
 * If `given` is NULL, sizes that depend on data count as 0. The pipeline that is then built can be
 * planned, to find its faults, but not run. */
bool pipeline_file_measure(pipeline_file *file, const pipeline_value *given, report *outcome);

/* Adds a measured file to an empty pipeline. `programs` has one for each source, and then the
 * library. The arrays may move in memory, so wrap them afterwards. */
bool pipeline_file_build(pipeline_file *file, weft_program *const *programs, bool keeps_pins,
                         weft_pipeline *pipeline, report *outcome);

#endif
