/* Errors and warnings, and the limits that keep any input from exhausting the stack. */
#include "tests/front/compile.h"
#include "tests/front/files.h"

#include <string.h>

TestSuite(messages, .fini = release_memory);
TestSuite(limits, .fini = release_memory);

static const char header[] = "kernel void k(global int *p, int n, float4 v)";

Test(messages, each_case_gives_its_message)
{
    char *rest = read_file(FRONT_TESTS "messages.txt");
    size_t count = 0;
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (*line == '#' || !*line)
            continue;
        const char *expected = arena_format(&memory, "k.cl:2:%s\n", strsep(&rest, "\n") + 4);
        compiled *job = compile(arena_format(&memory, "%s\n%s", *line == '{' ? header : "", line));
        const char *actual = job->error ? job->error : job->result.warnings;
        cr_expect_eq(strncmp(actual, expected, strlen(expected)), 0, "%s\nexpected: %sgot: %s",
                     line, expected, actual);
        count++;
    }
    cr_expect_gt(count, 100);
}

Test(messages, a_missing_semicolon_is_reported_where_it_belongs)
{
    const char *error = compile("void f(int a)\n{\n    a = 1\n    (a)++;\n}")->error;
    cr_assert_not_null(error);
    cr_expect_not_null(strstr(error, "k.cl:3:10: error: expected ';' before '('"), "%s", error);
}

/* Whatever is cut out of a correct program, the result is IR that validates, or an error. */
static void damage_file(const char *path)
{
    enum { ATTEMPTS = 150 };
    uint32_t seed = 1;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        char *body = strstr(read_file(path), "check.h\"\n") + strlen("check.h\"\n");
        seed = seed * 1664525 + 1013904223;
        char *cut = body + (seed >> 8) % strlen(body);
        size_t length = strnlen(cut, 1 + (seed >> 28));
        memmove(cut, cut + length, strlen(cut + length) + 1);
        compiled *job =
            compile(arena_format(&memory, "%s%s", read_file(FRONT_TESTS "programs/check.h"), body));
        cr_expect(!job->error || strstr(job->error, ": error: "), "%s", job->error);
        release_memory();
    }
}

Test(messages, damaged_programs)
{
    for_each_file(FRONT_TESTS "programs/*.cl", damage_file);
}

/* `before`, `count` times `open`, `middle`, `count` times `close`, and `after`. In `open`, '@' is
 * the number of the repetition and '$' is the next number. */
typedef struct pattern {
    const char *before, *open, *middle, *close, *after;
    int count;
    const char *error; /* NULL if it must compile. */
} pattern;

static const char *expand(const pattern *shape, int count)
{
    text source = {.memory = &memory};
    text_print(&source, "%s%s", *shape->before == '{' ? header : "", shape->before);
    for (int i = 0; i < count; i++) {
        for (const char *c = shape->open; *c; c++) {
            if (*c == '@' || *c == '$')
                text_print(&source, "%d", i + (*c == '$'));
            else
                text_append(&source, c, 1);
        }
    }
    text_print(&source, "%s", shape->middle);
    for (int i = 0; i < count; i++)
        text_print(&source, "%s", shape->close);
    text_print(&source, "%s", shape->after);
    return source.data;
}

Test(limits, long_code_compiles)
{
    static const pattern shapes[] = {
        {"{ v = v", " + v * @", "", "", "; }", 5000, NULL},
        {"{ n = (", "n++, ", "n", "", "); }", 20000, NULL},
        {"{ ", "if (n == @) *p = @; else ", "n++;", "", " }", 5000, NULL},
        {"{ switch (n) { ", "case @: *p += @; if (*p) break; ", "", "", "} }", 5000, NULL},
        {"{ switch (n) { ", "case @: ", "n++;", "", "} }", 20000, NULL},
        {"{ ", "if (p[@]) goto l@; n++; l@: ", "", "", "; }", 5000, NULL},
        {"constant int t[] = {", "@, ", "", "", "};", 100000, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        must_compile(expand(&shapes[i], shapes[i].count));
        release_memory();
    }
}

Test(limits, deep_code_compiles_up_to_a_limit)
{
    static const char nested[] = "code is nested more than 256 levels deep";
    static const char deep[] = "expression is more than 1024 operations deep";
    static const pattern shapes[] = {
        {"{ n = ", "(", "n", ")", "; }", 250, nested},
        {"{ n = ", "max(1, ", "n", ")", "; }", 250, nested},
        {"{ n = ", "p[", "n", "]", "; }", 250, nested},
        {"{ n = ", "- ", "n", "", "; }", 250, nested},
        {"{ n = ", "(int){", "n", "}", "; }", 250, nested},
        {"{ n = ", "n ? @ : ", "n", "", "; }", 250, nested},
        {"{ ", "n += ", "n", "", "; }", 250, nested},
        {"{ ", "while (n--) ", ";", "", " }", 250, nested},
        {"{ ", "switch (n) case 1: ", ";", "", " }", 250, nested},
        {"{ int ", "(", "a", ")", "; }", 250, nested},
        {"{ ", "__typeof__(", "int", ")", " a; }", 250, nested},
        {"{ n = n", " && p[@]", "", "", "; }", 1000, deep},
        {"{ n = n", " < n", "", "", "; }", 1000, deep},
        {"{ int ", "*", "a", "", "; }", 120, "type is nested more than 128"},
        {"typedef int t0;", "typedef struct { t@ a; } t$;", "", "", "", 120,
         "type is nested more than 128"},
        {"struct s {", "int a@;", "", "", "};", 1024, "more than 1024 fields"},
        {"void f0(void) {}", "void f$(void) { f@(); }", "", "", "", 250,
         "calls are nested more than 256"},
        {"{ ", "l$: if (p[@]) goto l@; ", "l0: goto l1;", "", " }", 500,
         "control flow is nested more than 1023"},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        must_compile(expand(&shapes[i], shapes[i].count));
        const char *error = compile(expand(&shapes[i], 10000))->error;
        cr_expect(error && strstr(error, shapes[i].error), "%s: %s", shapes[i].open,
                  error ? error : "no error");
        release_memory();
    }
}
