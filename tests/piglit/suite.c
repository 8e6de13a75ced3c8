/* Reads piglit's files. A .cl file describes its cases in a comment that has a ! at each end. A
 * .program_test file is all description, and names the file that holds its source. A description is
 * a [config] section and then a [test] section for each case, all of "key: value" lines. */
#include "tests/piglit/suite.h"

#include "platform/files.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { WEFT_LANGUAGE_VERSION = 12, MAX_FILE_BYTES = 64 << 20 };

const char *read_text(arena *memory, const char *path)
{
    char *data = NULL;
    size_t bytes = 0;
    if ((errno = platform_read_file(path, MAX_FILE_BYTES, &data, &bytes)))
        return NULL;
    const char *copy = bytes ? arena_copy(memory, data, bytes) : "";
    free(data);
    return copy;
}

static char *copy_trimmed(arena *memory, const char *start, size_t length)
{
    for (; length && isspace((unsigned char)*start); length--)
        start++;
    while (length && isspace((unsigned char)start[length - 1]))
        length--;
    return arena_copy(memory, start, length);
}

word_list split_lines(arena *memory, const char *next)
{
    word_list lines = {0};
    text line = {.memory = memory};
    while (*next) {
        const char *part = copy_trimmed(memory, next, strcspn(next, "#\n"));
        next += strcspn(next, "\n");
        next += *next == '\n';
        size_t length = strlen(part);
        bool continues = length && part[length - 1] == '\\';
        text_print(&line, "%.*s ", (int)(length - continues), part);
        if (continues && *next)
            continue;
        const char *whole = copy_trimmed(memory, line.data, line.length);
        if (*whole)
            LIST_PUSH(memory, &lines, whole);
        line.length = 0;
    }
    return lines;
}

word_list split_words(arena *memory, const char *line)
{
    word_list words = {0};
    char *rest = arena_copy(memory, line, strlen(line));
    for (const char *word; (word = strtok_r(rest, " \t", &rest));)
        LIST_PUSH(memory, &words, word);
    return words;
}

static void read_triple(const char *value, uint64_t triple[3])
{
    for (int axis = 0; axis < 3; axis++) {
        char *end;
        triple[axis] = strtoull(value, &end, 10);
        value = end;
    }
}

/* The keys that [config] gives defaults for. */
static bool read_case_key(arena *memory, test_case *test, const char *key, const char *value)
{
    if (!strcmp(key, "name")) {
        test->name = value;
    } else if (!strcmp(key, "kernel_name")) {
        test->kernel = value;
    } else if (!strcmp(key, "dimensions")) {
        test->range.dimensions = strtoul(value, NULL, 10);
    } else if (!strcmp(key, "global_size")) {
        read_triple(value, test->range.global);
    } else if (!strcmp(key, "global_offset")) {
        read_triple(value, test->range.offset);
    } else if (!strcmp(key, "local_size")) {
        uint64_t local[3];
        read_triple(value, local);
        for (int axis = 0; axis < 3; axis++)
            test->range.local[axis] = local[axis];
    } else if (!strcmp(key, "arg_in") || !strcmp(key, "arg_out")) {
        LIST_PUSH(memory, &test->arguments, ((argument_line){!strcmp(key, "arg_out"), value}));
    } else {
        return false;
    }
    return true;
}

static bool read_file_key(arena *memory, test_file *file, const char *key, const char *value)
{
    if (!strcmp(key, "build_options")) {
        file->flags = split_words(memory, value);
    } else if (!strcmp(key, "expect_build_fail")) {
        file->must_not_build = !strcmp(value, "true");
    } else if (!strcmp(key, "program_source_file")) {
        int folder_length = (int)(strrchr(file->source_path, '/') - file->source_path);
        file->source_path =
            arena_format(memory, "%.*s/%s", folder_length, file->source_path, value);
        file->source = read_text(memory, file->source_path);
    } else if (!strcmp(key, "need_image_support")) {
        file->left_out = "images";
    } else if (!strcmp(key, "device_regex")) {
        file->left_out = "named devices";
    } else if (!strcmp(key, "clc_version_min")) {
        if (strtol(value, NULL, 10) > WEFT_LANGUAGE_VERSION)
            file->left_out = "OpenCL C 2.0";
    } else if (!strcmp(key, "require_device_extensions")) {
        file->extensions = split_words(memory, value);
    } else {
        /* An old language version excuses no device. */
        return !strcmp(key, "clc_version_max");
    }
    return true;
}

static void add_case(arena *memory, test_file *file, test_case test)
{
    test.id = arena_format(memory, "%s:%zu", file->name, file->cases.count + 1);
    LIST_PUSH(memory, &file->cases, test);
}

static void read_description(arena *memory, test_file *file, const char *description)
{
    test_case defaults = {.file = file, .name = "", .range = weft_range_1d(1)};
    test_case *test = &defaults;
    word_list lines = split_lines(memory, description);
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i], *colon = strchr(line, ':');
        bool is_understood = !strcmp(line, "[config]");
        if (!strcmp(line, "[test]")) {
            add_case(memory, file, defaults);
            test = &file->cases.items[file->cases.count - 1];
            is_understood = true;
        } else if (colon) {
            const char *key = copy_trimmed(memory, line, colon - line);
            const char *value = copy_trimmed(memory, colon + 1, strlen(colon + 1));
            is_understood =
                read_case_key(memory, test, key, value) || read_file_key(memory, file, key, value);
        }
        if (!is_understood)
            arena_fail(memory, WEFT_ERROR_ARGUMENT, "%s: cannot read \"%s\"", file->name, line);
    }
    for (size_t i = 0; i < file->cases.count; i++)
        if (!file->cases.items[i].kernel)
            arena_fail(memory, WEFT_ERROR_ARGUMENT, "%s has no kernel", file->cases.items[i].id);
    if (!file->cases.count)
        add_case(memory, file, (test_case){.file = file, .name = defaults.name});
}

static bool ends_with(const char *name, const char *end)
{
    return strlen(name) >= strlen(end) && !strcmp(name + strlen(name) - strlen(end), end);
}

test_file *read_test_file(arena *memory, const char *path)
{
    test_file *file = ARENA_NEW(memory, test_file);
    file->path = file->source_path = path;
    file->name = strrchr(path, '/') + 1;
    const char *description = read_text(memory, path);
    if (description && ends_with(path, ".cl")) {
        file->source = description;
        const char *start = strstr(description, "/*!"), *end = strstr(description, "!*/");
        description = start && end > start + 2 ? arena_copy(memory, start + 3, end - start - 3) : 0;
    }
    if (description)
        read_description(memory, file, description);
    if (!description || !file->source)
        arena_fail(memory, WEFT_ERROR_ARGUMENT, "%s lacks a description or a source", path);

    for (size_t i = 0; i < file->flags.count; i++)
        if (!strcmp(file->flags.items[i], "-cl-denorms-are-zero") && file->cases.items[0].kernel)
            file->left_out = "flushed denormals";
    LIST_PUSH(memory, &file->flags, NULL);
    return file;
}

typedef struct search {
    arena *memory;
    word_list paths;
} search;

static int visit_entry(void *data, const char *path)
{
    search *found = data;
    if (ends_with(path, ".cl") || ends_with(path, ".program_test"))
        LIST_PUSH(found->memory, &found->paths, arena_format(found->memory, "%s", path));
    else
        (void)platform_list_folder(path, "*", visit_entry, found); /* It may be no folder. */
    return 0;
}

void read_folder(arena *memory, const char *folder, file_list *files)
{
    search found = {.memory = memory};
    (void)platform_list_folder(folder, "*", visit_entry, &found);
    word_list paths = found.paths;
    if (!paths.count)
        arena_fail(memory, WEFT_ERROR_NOT_FOUND, "%s holds no cases (Debian: piglit)", folder);
    for (size_t i = 0; i < paths.count; i++) {
        test_file *file = read_test_file(memory, paths.items[i]);
        LIST_PUSH(memory, files, file);
    }
}
