/* The weft program: finds the command, and gives it its parsed call and a context. */
#include "api/cli/bench.h"
#include "api/cli/command.h"
#include "platform/program.h"

#include <string.h>

static const command *const commands[] = {
    &command_devices, &command_plugins, &command_check,   &command_emit, &command_compile,
    &command_run,     &command_bench,   &command_conform, NULL,
};

static void print_usage(FILE *stream)
{
    fputs("Usage: weft COMMAND [OPTION...]\n\n"
          "Runs an OpenCL C kernel on whatever this machine has.\n\nCommands:\n",
          stream);
    for (const command *const *known = commands; *known; known++)
        fprintf(stream, "  %-10s%s\n", (*known)->name, (*known)->summary);
    fputs("\n'weft COMMAND --help' describes a command, and 'weft --version' prints the version.\n"
          "The exit status is 0 for success, 1 if the work failed, and 2 for a wrong call.\n",
          stream);
}

static exit_status run_in_context(const command *chosen, call *line)
{
    printed kernel_text = {0};
    weft_context_options options = {.size = sizeof options,
                                    .log = print_log,
                                    .print = printed_receive,
                                    .print_user = &kernel_text};
    weft_context *context;
    TRY(check_status(weft_context_create(&options, &context)));
    line->kernel_text = &kernel_text;
    exit_status status = chosen->run(line, context);
    weft_context_destroy(context);
    /* What a command still keeps has not been shown, and may explain its failure. */
    printed_end(&kernel_text, stderr);
    line->kernel_text = NULL;
    return status;
}

static exit_status run_command(const command *chosen, char **words, size_t count)
{
    call line;
    exit_status status = call_parse(chosen, words, count, &line);
    if (status == EXIT_OK && line.wants_help)
        command_print_help(chosen);
    else if (status == EXIT_OK)
        status = run_in_context(chosen, &line);
    call_free(&line);
    return status;
}

static exit_status dispatch(char **words, size_t count)
{
    for (const command *const *known = commands; *known; known++)
        if (strcmp(words[0], (*known)->name) == 0)
            return run_command(*known, words + 1, count - 1);
    if (strcmp(words[0], "--version") == 0)
        printf("weft %s\n", weft_version());
    else if (strcmp(words[0], "--help") == 0 || strcmp(words[0], "-h") == 0)
        print_usage(stdout);
    else
        return FAIL(EXIT_WRONG_CALL, "unknown command '%s'; see 'weft --help'", words[0]);
    return EXIT_OK;
}

int main(int argc, char **argv)
{
    if (!platform_start_program(&argc, &argv))
        return OUT_OF_MEMORY();
    if (argc < 2) {
        print_usage(stderr);
        return EXIT_WRONG_CALL;
    }
    TRY(dispatch(argv + 1, argc - 1));
    return flush_output();
}
