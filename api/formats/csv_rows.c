/* The layout of a CSV file: line ends, quotes, comments and separators. */
#include "api/formats/csv_rows.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* In order of precedence: a comma or a blank may also be part of a number. */
static const char separators[] = "\t;|, ";

static bool is_one_of(char character, const char *characters)
{
    for (; *characters; characters++)
        if (*characters == character)
            return true;
    return false;
}

static span trim(span text, const char *characters)
{
    while (text.at < text.end && is_one_of(*text.at, characters))
        text.at++;
    while (text.at < text.end && is_one_of(text.end[-1], characters))
        text.end--;
    return text;
}

bool span_has(span text, const char *characters)
{
    for (; text.at < text.end; text.at++)
        if (is_one_of(*text.at, characters))
            return true;
    return false;
}

bool csv_is_placeholder(span text)
{
    static const char *const words[] = {
        "na",   "n/a",     "n.a.",    "null",  "none",  "missing", "true",   "false",
        "#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?",  "#null!", "<na>"};
    size_t bytes = text.end - text.at;
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        if (strlen(words[index]) == bytes && strncasecmp(text.at, words[index], bytes) == 0)
            return true;
    return false;
}

/* Finds the first of the characters outside quotes, or else the end. A quote opens only where a
 * cell may start, so that the one in `12" disks` is ordinary. */
static const char *find_unquoted(span text, const char *characters)
{
    for (const char *at = text.at; at < text.end; at++) {
        if (is_one_of(*at, characters))
            return at;
        if (*at != '"' || (at > text.at && !is_one_of(at[-1], separators) && at[-1] != '"'))
            continue;
        const char *closing = memchr(at + 1, '"', text.end - at - 1);
        at = closing ? closing : at;
    }
    return text.end;
}

/* Spreadsheets also start their errors with '#', and fill a cell that is too narrow with it. */
static bool is_comment(span line)
{
    if (line.at == line.end || *line.at != '#')
        return false;
    span first = {line.at, find_unquoted(line, separators)};
    span word = trim(first, "#");
    bool overflow = word.at == word.end && first.end - first.at > 2 && first.end - first.at < 20 &&
                    (first.end == line.end || *first.end != ' ');
    return !overflow && !csv_is_placeholder(first);
}

bool csv_next_row(csv_row *rest, csv_row *row)
{
    span *text = &rest->text;
    while (text->at < text->end) {
        *row = (csv_row){{text->at, text->at}, rest->line};
        while (row->text.end < text->end && !is_one_of(*row->text.end, "\r\n"))
            row->text.end++;
        bool comment = is_comment(trim(row->text, " "));
        if (!comment && memchr(text->at, '"', row->text.end - text->at)) {
            row->text.end = find_unquoted(*text, "\r\n");
            for (const char *at = row->text.at; at < row->text.end; at++)
                rest->line += *at == '\n';
        }
        rest->line++;
        text->at = row->text.end;
        text->at += text->at < text->end && *text->at == '\r';
        text->at += text->at < text->end && *text->at == '\n';

        /* A lone "" is how a missing value is written in a single column, so it is not blank. */
        span contents = trim(row->text, span_has(row->text, "\t;|,") ? "\t;|, \"" : " ");
        if (!comment && contents.at < contents.end)
            return true;
    }
    return false;
}

bool csv_next_cell(span *rest, char separator, span *cell)
{
    const char filler[] = {' ', separator, '\0'};
    const char *next = rest->at;
    while (next < rest->end && is_one_of(*next, filler))
        next++;
    if (next == rest->end)
        return false;
    if (separator == ' ')
        rest->at = next;
    const char *end = find_unquoted(*rest, filler + 1);
    *cell = trim((span){rest->at, end}, " \t");
    if (cell->end - cell->at >= 2 && *cell->at == '"' && cell->end[-1] == '"')
        *cell = trim((span){cell->at + 1, cell->end - 1}, " \t");
    rest->at = end + (end < rest->end);
    return true;
}

static bool has_words(span text)
{
    for (; text.at < text.end; text.at++)
        if (isalpha((unsigned char)*text.at) && !is_one_of(*text.at, "eEnNaAiIfF"))
            return true;
    return false;
}

char csv_find_separator(csv_row rest)
{
    /* Titles have punctuation of their own, so rows with words count only if no others exist. */
    enum { NONE = sizeof separators - 1 };
    size_t best[2] = {NONE, NONE};
    bool has_plain_rows = false;
    for (csv_row row; csv_next_row(&rest, &row);) {
        bool plain = span_has(row.text, CSV_DIGITS) && !has_words(row.text);
        span text = trim(row.text, " \t");
        has_plain_rows |= plain;
        for (size_t index = 0; index < best[plain]; index++)
            if (memchr(text.at, separators[index], text.end - text.at) &&
                find_unquoted(text, (char[]){separators[index], '\0'}) < text.end)
                best[plain] = index;
    }
    return separators[best[has_plain_rows]];
}
