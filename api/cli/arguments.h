/* A kernel's arguments, from the NAME=VALUE words of a call. */
#ifndef API_CLI_ARGUMENTS_H
#define API_CLI_ARGUMENTS_H

#include "api/cli/command.h"
#include "api/formats/array.h"

typedef enum argument_state { ARGUMENT_WAITING, ARGUMENT_LOADING, ARGUMENT_LOADED } argument_state;

typedef struct argument {
    const weft_parameter *parameter;
    const char *text; /* What follows the '='. NULL if a pipeline's file is to give the value. */
    bool saved_as_picture;
    argument_state state;
    array values; /* A buffer, or a value as one element. It has no memory if null or local. */
    size_t local_bytes;
    weft_buffer *buffer; /* Wraps `values`, once the arguments are bound. */
} argument;

typedef struct arguments {
    const weft_kernel *kernel; /* Or a pipeline's signature. */
    bool of_pipeline;
    argument *items; /* One for each parameter. */
    size_t count;
    weft_arg *bound;
    uint64_t seed;
} arguments;

/* Gives each parameter its word. Free the arguments whether or not this succeeds. */
exit_status arguments_match(arguments *all, const weft_kernel *kernel, bool of_pipeline,
                            const call *line);

/* Reads the files and makes the values. */
exit_status arguments_load(arguments *all);

/* Copies loaded arguments that are not bound yet. Free the copy in any case. */
exit_status arguments_copy(arguments *copy, const arguments *all);

/* Wraps the buffers and fills `bound`. After this, touch a buffer's values only while mapped. */
exit_status arguments_bind(arguments *all, weft_context *context);

/* Make the buffers' values readable, and give them back to the devices. */
exit_status arguments_map(const arguments *all);
exit_status arguments_unmap(const arguments *all);

/* Accepts zeroed arguments. */
void arguments_free(arguments *all);

/* Finds an argument by name or index; NULL if there is none. */
argument *arguments_find(const arguments *all, const char *name, size_t length);

/* Reads a whole number, ARG.length, ARG.width or ARG.height from the start of `*text`, and moves
 * past it; if there is none, `*text` stays. `user` names what needs it, for messages. */
exit_status arguments_parse_size(arguments *all, const char *user, const char **text, size_t *size);

/* Whether it is a buffer and not null, and whether the kernel may also write to it. */
bool argument_is_buffer(const argument *item);
bool argument_is_written(const argument *item);

/* "kernel" or "pipeline". Safe in a signal handler. */
const char *arguments_owner(const arguments *all);

/* Prints the kernel's signature below an error about its arguments. */
void arguments_print_signature(const arguments *all);

#define WRONG_ARGUMENTS(all, ...)                                                                  \
    (print_message("error", __VA_ARGS__), arguments_print_signature(all), EXIT_WRONG_CALL)

#endif
