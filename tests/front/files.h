/* The input files of the front end's tests. */
#ifndef WEFT_TESTS_FRONT_FILES_H
#define WEFT_TESTS_FRONT_FILES_H

#include <criterion/criterion.h>

#include <glob.h>

#define FRONT_TESTS TEST_SOURCE_DIR "/tests/front/"

static inline void for_each_file(const char *pattern, void (*check)(const char *path))
{
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0, "nothing matches %s", pattern);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check(found.gl_pathv[i]);
    globfree(&found);
}

#endif
