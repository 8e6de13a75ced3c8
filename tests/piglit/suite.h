/* The OpenCL C cases of piglit, as its files describe them. Everything is allocated from an arena,
 * and a file that cannot be understood ends in arena_fail(). */
#ifndef TESTS_PIGLIT_SUITE_H
#define TESTS_PIGLIT_SUITE_H

#include "compiler/support/arena.h"

typedef LIST(const char *) word_list;

/* The text of an arg_in or arg_out line, which is read only when its case runs. */
typedef struct argument_line {
    bool is_output;
    const char *text;
} argument_line;

typedef struct test_case {
    const struct test_file *file;
    const char *id; /* The file's name and the case's place in it: "sizeof.cl:1". */
    const char *name;
    const char *kernel; /* NULL for a file that is only built. */
    weft_range range;
    LIST(argument_line) arguments;
} test_case;

typedef struct test_file {
    const char *name, *path;
    const char *source_path, *source;
    word_list flags;      /* Ends with NULL. */
    word_list extensions; /* That it says a device needs. */
    bool must_not_build;
    const char *left_out; /* Why its cases are not run, or NULL. */
    LIST(test_case) cases;
} test_file;

typedef LIST(test_file *) file_list;

test_file *read_test_file(arena *memory, const char *path);

/* Appends the .cl and .program_test files under a folder, in a fixed order. */
void read_folder(arena *memory, const char *folder, file_list *files);

/* The lines of a text without their # comments and outer spaces, and with lines that end in a
 * backslash joined to the next. Empty lines are dropped. */
word_list split_lines(arena *memory, const char *next);
word_list split_words(arena *memory, const char *line);

/* NULL, with errno set, if the file cannot be read. */
const char *read_text(arena *memory, const char *path);

#endif
