/* Matches words to parameters, and shows what the shared arguments have to say. */
#include "api/cli/arguments.h"

#include "api/cli/files.h"
#include "api/hints/hint.h"

#include <string.h>

const char *arguments_owner(const arguments *all)
{
    return all->of_pipeline ? "pipeline" : all->kernel->is_routine ? "routine" : "kernel";
}

void arguments_print_signature(const arguments *all)
{
    fprintf(stderr, "  the %s is ", arguments_owner(all));
    print_signature(stderr, all->kernel);
}

exit_status check_arguments(const arguments *all, bool succeeded)
{
    if (succeeded)
        return EXIT_OK;
    if (all->fault.is_wrong_call)
        return WRONG_ARGUMENTS(all, "%s", all->fault.text);
    return FAIL(EXIT_FAILED, "%s", all->fault.text);
}

static bool read_named_file(void *user, const char *path, block *contents, report *outcome)
{
    (void)user;
    return file_read(path, contents, outcome);
}

static void print_notice(void *user, const char *text)
{
    (void)user;
    NOTICE("%s", text);
}

static exit_status match_word(arguments *all, const char *word)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return WRONG_ARGUMENTS(all, "'%s' is not NAME=VALUE or INDEX=VALUE", word);
    argument *item = arguments_find(all, word, equals - word);
    if (!item)
        return WRONG_ARGUMENTS(all, "there is no argument '%.*s'", (int)(equals - word), word);
    if (item->text)
        return WRONG_ARGUMENTS(all, "argument '%s' is given twice, as '%s' and as '%s'",
                               item->parameter->name, item->text, equals + 1);
    item->text = equals + 1;
    return EXIT_OK;
}

exit_status arguments_match(arguments *all, const weft_kernel *kernel, bool of_pipeline,
                            const call *line)
{
    arguments_host host = {.read = read_named_file, .notice = print_notice};
    TRY(check_arguments(all, arguments_create(all, kernel, of_pipeline, host)));
    for (size_t index = 0; index < line->word_count; index++)
        TRY(match_word(all, line->words[index]));
    exit_status status = EXIT_OK;
    for (size_t index = 0; index < all->count; index++)
        if (!all->items[index].text && !of_pipeline &&
            !parameter_is_optional(kernel->parameters[index]))
            status = FAIL(EXIT_WRONG_CALL, "argument '%s' (%s) is missing",
                          kernel->parameters[index]->name, kernel->parameters[index]->type_name);
    if (status != EXIT_OK)
        arguments_print_signature(all);
    return status;
}
