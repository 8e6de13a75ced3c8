#ifndef TESTS_WINDOWS_POSIX_FNMATCH_H
#define TESTS_WINDOWS_POSIX_FNMATCH_H

/* There are no flags. */
int fnmatch(const char *pattern, const char *text, int flags);

#endif
