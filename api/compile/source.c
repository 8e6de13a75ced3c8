/* NAME.c and the depfile. */
#include "api/compile/files.h"

#include <stdio.h>
#include <string.h>

enum { WORDS_IN_LINE = 5 };

/* FNV-1a. */
uint64_t bundle_mark(const weft_bundle *bundle)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t at = 0; at < bundle->bytes; at++)
        hash = (hash ^ ((const uint8_t *)bundle->data)[at]) * 0x100000001b3;
    return hash;
}

/* Words make an eighth of the tokens that bytes would, and some compilers limit a string. */
void generate_source(generated *out, const char *prefix, const weft_bundle *bundle)
{
    generated_print(out,
                    "/* Written by `weft compile`. Do not edit. */\n"
                    "#include <stddef.h>\n#include <stdint.h>\n\n"
                    "static const uint64_t %s_bundle_words[] = {",
                    prefix);
    for (size_t at = 0; at < bundle->bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        size_t left = bundle->bytes - at;
        memcpy(&word, (const char *)bundle->data + at, left < sizeof word ? left : sizeof word);
        char text[sizeof "\n0x0123456789abcdef,"];
        int length = snprintf(text, sizeof text, "%s%#" PRIx64 ",",
                              at / sizeof word % WORDS_IN_LINE ? "" : "\n", word);
        generated_append(out, text, (size_t)length);
    }
    uint64_t mark = bundle_mark(bundle);
    generated_print(out,
                    "\n};\n\n#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                    "extern const void *const " BUNDLE_SYMBOL ";\n"
                    "const void *const " BUNDLE_SYMBOL " = %s_bundle_words;\n"
                    "#ifdef __cplusplus\n}\n#endif\n",
                    prefix, mark, prefix, mark, prefix);
}

/* As C compilers do: backslashes are doubled only before a space, since Windows has them in paths.
 */
static bool print_path(generated *out, const char *path)
{
    for (const char *next = path; *next; next++) {
        char after_backslashes = next[strspn(next, "\\")];
        if (*next == '#' || after_backslashes == ' ' || after_backslashes == '\t')
            generated_append(out, "\\", 1);
        else if (*next == '$')
            generated_append(out, "$", 1);
        generated_append(out, next, 1);
    }
    return !strpbrk(path, "\r\n");
}

/* An included file gets an empty rule, so that deleting it does not stop Make. */
bool generate_depfile(generated *out, const char *target, const char *source,
                      const char *const *included)
{
    bool is_readable = print_path(out, target);
    generated_print(out, ": ");
    is_readable &= print_path(out, source);
    for (const char *const *path = included; *path; path++) {
        generated_print(out, " \\\n ");
        is_readable &= print_path(out, *path);
    }
    generated_print(out, "\n");
    for (const char *const *path = included; *path; path++) {
        print_path(out, *path);
        generated_print(out, ":\n");
    }
    return is_readable;
}
