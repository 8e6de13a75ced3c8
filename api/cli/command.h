/* Commands, their options, and a command line parsed against them. To add a command, define it in
 * a file of its own, declare it here and list it in main.c. */
#ifndef API_CLI_COMMAND_H
#define API_CLI_COMMAND_H

#include "api/cli/printed.h"

typedef enum option_form {
    OPTION_ONCE,     /* --name VALUE or --name=VALUE; without a value, a switch. */
    OPTION_REPEATED, /* The same, any number of times. */
    OPTION_JOINED,   /* -DVALUE or -D VALUE, any number of times. */
} option_form;

typedef struct option {
    const char *name;
    const char *value; /* What the help calls its value; NULL for a switch. */
    const char *help;
    option_form form;
} option;

extern const option option_json, option_device, option_kernel, option_filter;

typedef struct given_option {
    const option *option;
    const char *value; /* "" for a switch. */
} given_option;

/* The strings are those of argv. */
typedef struct call {
    const char *file;   /* The first word that is not an option. */
    const char **words; /* The others. */
    size_t word_count;
    given_option *options; /* In the order given. */
    size_t option_count;
    bool wants_help;
    printed *kernel_text; /* Goes nowhere, unless the command says where. */
} call;

typedef struct command {
    const char *name;
    const char *file;  /* What the help calls the file that it needs, or NULL. */
    const char *words; /* Likewise for any further words. */
    const char *summary;
    const char *details;          /* May be NULL. */
    const option *const *options; /* Ends with NULL. */
    exit_status (*run)(const call *line, weft_context *context);
} command;

extern const command command_devices, command_plugins, command_check, command_emit, command_compile,
    command_run, command_bench, command_conform;

/* Parses what follows the command's name. Free the call whether or not this succeeds. */
exit_status call_parse(const command *chosen, char **words, size_t count, call *line);
void call_free(call *line);

/* The option's value, or NULL if it was not given. */
const char *call_option(const call *line, const option *wanted);

/* Every value of a repeated option with commas between them, to be freed with free(). NULL if it
 * was not given. */
exit_status call_list(const call *line, const option *wanted, char **list);

/* Reads a whole-number option into `count`, which keeps its value if the option was not given. */
exit_status call_count(const call *line, const option *wanted, uint64_t most, uint64_t *count);

void command_print_help(const command *chosen);

#endif
