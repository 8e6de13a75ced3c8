/* The compiler includes this first in each test. With the headers beside it, it has as much of
 * POSIX as the tests use and MinGW lacks. */
#ifndef TESTS_WINDOWS_POSIX_ADDITIONS_H
#define TESTS_WINDOWS_POSIX_ADDITIONS_H

#include <stdio.h>

#define M_PIl 3.141592653589793238462643383279502884L
#define M_PI_2l (M_PIl / 2)

int setenv(const char *name, const char *value, int replaces);
int unsetenv(const char *name);
char *mkdtemp(char *path);
long jrand48(unsigned short state[3]);

FILE *open_utf8(const char *path, const char *mode);

/* What chmod() does with the mode 0666. */
int allow_everyone(const char *path);

#endif
