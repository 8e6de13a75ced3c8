#ifndef TESTS_WINDOWS_POSIX_GLOB_H
#define TESTS_WINDOWS_POSIX_GLOB_H

#include <stddef.h>

enum { GLOB_NOMATCH = 1 };

typedef struct glob_t {
    size_t gl_pathc;
    char **gl_pathv;
} glob_t;

/* There are no flags and no error function. */
int glob(const char *pattern, int flags, void *on_error, glob_t *found);
void globfree(glob_t *found);

#endif
