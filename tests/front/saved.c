/* A kernel and its header mean the same, and have their errors in the same places, however an
 * editor saved them. */
#include <weft/weft.h>

#include "platform/files.h"

#include <criterion/criterion.h>

#include <stdio.h>
#include <string.h>

#define MUST(call) cr_assert_eq(call, WEFT_OK, "%s", weft_error_message())

typedef struct editor {
    const char *start, *line_end;
    const char *comment; /* Stands for each '@'. */
    const char *blank;
} editor;

static const char header[] = "#pragma once\n"
                             "#define SCALE(a) /* @ */ \\\n"
                             "    ((a) * 2.5f) // @\n"
                             "constant char name[] = \"a\\\n"
                             "b\";";
static const char source[] =
    "#include \"größe字.h\" // @\n"
    "#include \"größe字.h\"\n"
    "/* @\n"
    " * @ */\n"
    "kernel void k(global float *x)\n"
    "{\n"
    "    x[get_global_id(0)] = SCALE(*x) + __LINE__ + sizeof name + LAST;\n"
    "}\n";

static char folder[] = TEST_BUILD_DIR "/ядро é-XXXXXX";
static char path[PLATFORM_PATH_BYTES];

static void save(const editor *style, const char *name, const char *text)
{
    char saved[1024], *end = saved + sprintf(saved, "%s", style->start);
    for (; *text; text++) {
        end += sprintf(end, "%s",
                       *text == '\n'  ? style->line_end
                       : *text == '@' ? style->comment
                       : *text == ' ' ? style->blank
                                      : (char[]){*text, '\0'});
    }
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    cr_assert_eq(platform_replace_file(path, saved, (size_t)(end - saved), "", 0), 0);
}

static weft_status load(weft_context *context, const char *flag, weft_program **program)
{
    weft_program_options options = {.size = sizeof options, .flags = (const char *[]){flag, NULL}};
    return weft_program_load(context, path, &options, program);
}

static char *translate(weft_context *context, const editor *style)
{
    save(style, "größe字.h", header);
    save(style, "ядро.cl", source);
    weft_program *program;
    cr_expect_eq(load(context, "-DLAST=oops", &program), WEFT_ERROR_COMPILE);
    cr_expect(strstr(weft_error_message(), "ядро.cl:7:64: error: use of undeclared"), "%s",
              weft_error_message());
    const weft_kernel *kernel;
    char *text;
    MUST(load(context, "-DLAST=1", &program));
    cr_expect_str_empty(weft_program_warnings(program));
    MUST(weft_program_find_kernel(program, NULL, &kernel));
    MUST(weft_kernel_emit(kernel, "ir", NULL, &text));
    return text;
}

static void remove_folder(void)
{
    (void)platform_remove_tree(folder);
}

Test(saved, sources_mean_the_same_from_any_editor, .fini = remove_folder)
{
    static const editor styles[] = {
        {"\ufeff", "\r\n", "größe 字 🧵", " "},
        {"", "\r", "plain", " "},
        {"", " \t\r\n", "gr\366\337e in Latin-1", " "},
        {"", "\n", "\x93\xfa\x96\x7b in Shift JIS", "\t"},
        {"\ufeff", "\n", "\u2028 \u202e \u202c", "\u00a0"},
    };
    cr_assert_eq(platform_make_unique_folder(folder), 0);
    weft_context *context;
    MUST(weft_context_create(NULL, &context));
    char *plain = translate(context, &(editor){"", "\n", "plain", " "});
    for (size_t i = 0; i < sizeof styles / sizeof *styles; i++) {
        char *other = translate(context, &styles[i]);
        cr_expect_str_eq(other, plain, "style %zu gives:\n%s", i, other);
        weft_text_destroy(other);
    }
    weft_text_destroy(plain);
    weft_context_destroy(context);
}
