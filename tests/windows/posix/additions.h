/* The compiler includes this first in each test. With the headers beside it, it has as much of
 * POSIX as the tests use and MinGW lacks. */
#ifndef TESTS_WINDOWS_POSIX_ADDITIONS_H
#define TESTS_WINDOWS_POSIX_ADDITIONS_H

int setenv(const char *name, const char *value, int replaces);
int unsetenv(const char *name);
char *mkdtemp(char *path);

/* What chmod() does with the mode 0666. */
int allow_everyone(const char *path);

#endif
