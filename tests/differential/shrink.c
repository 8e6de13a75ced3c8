/* Makes a failing kernel smaller. It knows nothing of OpenCL C but lines and braces: a cut that
 * breaks the kernel makes the reference fail instead, which is a different failure. */
#include "tests/differential/runner.h"

#include <string.h>

static const char *next_line(const char *line)
{
    return line + strcspn(line, "\n") + 1;
}

/* The last line of the statement that starts at `line`, or NULL if none does. */
static const char *last_line(const char *line)
{
    int depth = 0;
    for (const char *c = line; *c && depth >= 0; c++) {
        depth += (*c == '{') - (*c == '}');
        if (*c == '\n' && depth == 0)
            return line;
        if (*c == '\n')
            line = c + 1;
    }
    return NULL;
}

void shrink_case(arena *memory, test_case *test, bool (*still_fails)(const test_case *, void *),
                 void *data)
{
    for (const char *before = NULL; before != test->source;) {
        before = test->source;
        for (int at = 0; test->source[at];) {
            const char *line = test->source + at, *last = last_line(line);
            bool is_cut = false;
            /* First the whole statement, then only the lines around its body. */
            for (int keeps_body = 0; last && keeps_body <= (last != line) && !is_cut;
                 keeps_body++) {
                test_case smaller = *test;
                smaller.source = arena_format(memory, "%.*s%.*s%s", at, test->source,
                                              keeps_body ? (int)(last - next_line(line)) : 0,
                                              next_line(line), next_line(last));
                is_cut = still_fails(&smaller, data);
                if (is_cut)
                    *test = smaller;
            }
            if (!is_cut)
                at = (int)(next_line(line) - test->source);
        }
    }
}
