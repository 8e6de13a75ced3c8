/* Parses a command line from a command's list of options, and prints its help from the same list.
 * getopt_long cannot do this, because OpenCL's options are long but have one dash. */
#include "api/cli/command.h"

#include "api/formats/scalar.h"
#include "platform/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const option option_json = {"--json", NULL, "Print one JSON document", OPTION_ONCE};
const option option_device = {"--device", "DEVICE", "auto, rank, a plugin (cpu) or an id (cpu:0)",
                              OPTION_ONCE};
const option option_kernel = {"--kernel", "NAME", "Which of the file's kernels", OPTION_ONCE};
const option option_filter = {"--filter", "A[,B...]", "Only those whose name contains one of these",
                              OPTION_REPEATED};

/* Finds the option that `word` starts with. `value` is what is attached to it, or NULL. */
static const option *find_option(const command *chosen, const char *word, const char **value)
{
    for (const option *const *known = chosen->options; *known; known++) {
        size_t length = strlen((*known)->name);
        if (strncmp(word, (*known)->name, length) != 0)
            continue;
        bool joined = (*known)->form == OPTION_JOINED;
        if (joined || word[length] == '\0' || word[length] == '=') {
            *value = word[length] ? word + length + !joined : NULL;
            return *known;
        }
    }
    return NULL;
}

/* Takes the option at `*index`, and moves that past its value. */
static exit_status take_option(const command *chosen, char **words, size_t count, size_t *index,
                               call *line)
{
    const char *value;
    const option *found = find_option(chosen, words[*index], &value);
    if (!found)
        return FAIL(EXIT_WRONG_CALL, "unknown option '%s'; see 'weft %s --help'", words[*index],
                    chosen->name);
    if (found->value && !value && *index + 1 < count && strncmp(words[*index + 1], "--", 2) != 0)
        value = words[++*index];
    if (found->value && (!value || !*value))
        return FAIL(EXIT_WRONG_CALL, "%s needs a value: %s %s", found->name, found->name,
                    found->value);
    if (!found->value && value)
        return FAIL(EXIT_WRONG_CALL, "%s takes no value", found->name);
    if (found->value && found->form == OPTION_ONCE && call_option(line, found))
        return FAIL(EXIT_WRONG_CALL, "%s is given twice", found->name);
    line->options[line->option_count++] = (given_option){found, value ? value : ""};
    return EXIT_OK;
}

/* Arguments may stand before the file, which is then the first word that is not one. */
static exit_status take_file(const command *chosen, call *line)
{
    if (line->word_count == 0)
        return FAIL(EXIT_WRONG_CALL, "%s needs a %s; see 'weft %s --help'", chosen->name,
                    chosen->file, chosen->name);
    size_t index = 0;
    while (index < line->word_count && strchr(line->words[index], '='))
        index++;
    index %= line->word_count;
    line->file = line->words[index];
    line->word_count--;
    memmove(line->words + index, line->words + index + 1,
            (line->word_count - index) * sizeof *line->words);
    return EXIT_OK;
}

exit_status call_parse(const command *chosen, char **words, size_t count, call *line)
{
    *line = (call){.words = calloc(count + 1, sizeof *line->words),
                   .options = calloc(count + 1, sizeof *line->options)};
    if (!line->words || !line->options)
        return OUT_OF_MEMORY();
    bool options_ended = false;
    for (size_t index = 0; index < count; index++) {
        const char *word = words[index];
        if (options_ended || word[0] != '-') {
            line->words[line->word_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            line->wants_help = true;
            return EXIT_OK;
        } else {
            TRY(take_option(chosen, words, count, &index, line));
        }
    }
    if (chosen->file)
        TRY(take_file(chosen, line));
    if (!chosen->words && line->word_count > 0)
        return FAIL(EXIT_WRONG_CALL, "unexpected '%s'; see 'weft %s --help'", line->words[0],
                    chosen->name);
    return EXIT_OK;
}

void call_free(call *line)
{
    free(line->words);
    free(line->options);
}

const char *call_option(const call *line, const option *wanted)
{
    for (size_t index = 0; index < line->option_count; index++)
        if (line->options[index].option == wanted)
            return line->options[index].value;
    return NULL;
}

exit_status call_list(const call *line, const option *wanted, char **list)
{
    *list = NULL;
    for (size_t index = 0; index < line->option_count; index++) {
        if (line->options[index].option != wanted)
            continue;
        char *before = *list;
        *list = platform_format("%s%s%s", before ? before : "", before ? "," : "",
                                line->options[index].value);
        free(before);
        if (!*list)
            return OUT_OF_MEMORY();
    }
    return EXIT_OK;
}

exit_status call_count(const call *line, const option *wanted, uint64_t most, uint64_t *count)
{
    const char *text = call_option(line, wanted);
    if (text && (scalar_parse(WEFT_TYPE_ULONG, count, text) != SCALAR_EXACT || *count > most))
        return FAIL(EXIT_WRONG_CALL, "%s takes a whole number from 0 to %" PRIu64 ", not '%s'",
                    wanted->name, most, text);
    return EXIT_OK;
}

void command_print_help(const command *chosen)
{
    enum { HELP_COLUMN = 24 };
    printf("Usage: weft %s", chosen->name);
    if (chosen->file)
        printf(" %s", chosen->file);
    if (chosen->words)
        printf(" %s", chosen->words);
    printf(" [OPTION...]\n\n%s.\n\n", chosen->summary);
    if (chosen->details)
        printf("%s\n", chosen->details);
    puts("Options:");
    for (const option *const *known = chosen->options; *known; known++) {
        int used = printf("  %s%s%s", (*known)->name, (*known)->form == OPTION_JOINED ? "" : " ",
                          (*known)->value ? (*known)->value : "");
        printf("%*s%s%s\n", HELP_COLUMN - used, "", (*known)->help,
               (*known)->form == OPTION_REPEATED ? "; may be repeated" : "");
    }
    printf("%-*s%s\n", HELP_COLUMN, "  --help", "Print this help");
}
