/* Paths, files and folders, with names that no single code page holds. */
#include "platform/files.h"
#include "platform/environment.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define NAME "größe 模型"

typedef struct path {
    char text[PLATFORM_PATH_BYTES];
} path;

static path root;

static path join(const char *folder, const char *name)
{
    path joined;
    cr_assert(snprintf(joined.text, sizeof joined.text, "%s/%s", folder, name) <
              PLATFORM_PATH_BYTES);
    return joined;
}

static void make_root(void)
{
    root = join(platform_temporary_folder(), "weft " NAME "-XXXXXX");
    cr_assert_eq(platform_make_unique_folder(root.text), 0);
}

static void remove_root(void)
{
    platform_remove_tree(root.text);
}

TestSuite(files, .init = make_root, .fini = remove_root);

static void put(const char *name, const char *text)
{
    cr_assert_eq(platform_replace_file(join(root.text, name).text, "", 0, text, strlen(text)), 0);
}

static int read_private(const char *name, size_t limit, const char *expected)
{
    char *data;
    size_t bytes;
    int cause = platform_read_private_file(join(root.text, name).text, limit, &data, &bytes);
    cr_assert(cause || (bytes == strlen(expected) && memcmp(data, expected, bytes) == 0));
    free(data);
    return cause;
}

Test(paths, drives_and_backslashes_count_only_on_windows)
{
    static const struct {
        const char *path;
        bool is_absolute[2], is_rooted[2]; /* Elsewhere, and on Windows. */
        size_t folder_length[2];
    } cases[] = {
        {"", {0, 0}, {0, 0}, {0, 0}},
        {"a/b", {0, 0}, {0, 0}, {2, 2}},
        {"/a", {1, 0}, {1, 1}, {1, 1}},
        {"a\\b", {0, 0}, {0, 0}, {0, 2}},
        {"C:a", {0, 0}, {0, 1}, {0, 2}},
        {"c:\\a/b\\c", {0, 1}, {0, 1}, {5, 7}},
        {"\\\\host\\a", {0, 1}, {0, 1}, {0, 7}},
        {"1:/a", {0, 0}, {0, 0}, {3, 3}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const char *each = cases[i].path;
        cr_expect_eq(platform_is_absolute(each), cases[i].is_absolute[PLATFORM_IS_WINDOWS], "%s",
                     each);
        cr_expect_eq(platform_is_rooted(each), cases[i].is_rooted[PLATFORM_IS_WINDOWS], "%s", each);
        cr_expect_eq(platform_folder_length(each), cases[i].folder_length[PLATFORM_IS_WINDOWS],
                     "%s", each);
    }
}

Test(files, keep_every_byte_and_are_replaced_whole)
{
    put(NAME, "something longer");
    put(NAME, "a\r\n\n\x1a!");
    cr_assert_eq(read_private(NAME, 6, "a\r\n\n\x1a!"), 0);
    cr_assert_eq(read_private(NAME, 5, ""), EFBIG);
    cr_assert_eq(read_private("none", 5, ""), ENOENT);
}

Test(files, a_folder_is_not_read_as_a_file)
{
    char *data;
    size_t bytes;
    cr_assert_eq(platform_read_file(root.text, 100, &data, &bytes), EISDIR);
    platform_facts facts;
    cr_assert_eq(platform_examine(root.text, &facts), 0);
    cr_assert(facts.is_folder && !facts.is_regular);
}

Test(files, paths_may_be_longer_than_260_characters)
{
    char deep[512] = "";
    for (int i = 0; i < 8; i++)
        stpcpy(strchr(deep, '\0'), "/a folder with a name of forty characters");
    cr_assert_eq(platform_make_folder(join(root.text, deep + 1).text), 0);
    put(join(deep + 1, NAME).text, "deep");
    cr_assert_eq(read_private(join(deep + 1, NAME).text, 4, "deep"), 0);
    cr_assert_eq(platform_remove(root.text), ENOTEMPTY);
    cr_assert_eq(platform_remove_tree(root.text), 0);
    cr_assert_not(platform_exists(root.text));
}

Test(files, a_target_is_absolute_whether_or_not_it_exists)
{
    cr_assert_eq(platform_make_folder(join(root.text, "inner").text), 0);
    path real, target;
    cr_assert_eq(platform_real_path(root.text, real.text), 0);
    cr_assert(platform_is_absolute(real.text) && !strchr(real.text, '\\'));
    for (int round = 0; round < 2; round++) {
        cr_assert_eq(platform_find_target(join(root.text, "inner/../" NAME).text, target.text), 0);
        cr_assert_str_eq(target.text, join(real.text, NAME).text);
        put(NAME, "");
    }
    cr_assert_eq(platform_find_target(join(root.text, "none/a").text, target.text), ENOENT);
}

static int note_name(void *names, const char *found)
{
    stpcpy(stpcpy(strchr(names, '\0'), found + platform_folder_length(found)), ";");
    return 0;
}

Test(files, a_listing_is_sorted_and_matches_whole_names)
{
    static const char *const names[] = {"b.dll",  (NAME ".dll"), "a.dll_old",
                                        ".c.dll", "Z.dll",       "dll"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        put(names[i], "");
    char found[256] = "";
    cr_assert_eq(platform_list_folder(root.text, "*.d?l", note_name, found), 0);
    cr_assert_str_eq(found, "Z.dll;b.dll;" NAME ".dll;");
    cr_assert_eq(platform_list_folder(join(root.text, "none").text, "*", note_name, found), ENOENT);
}
