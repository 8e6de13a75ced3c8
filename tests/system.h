/* For tests that also run on Windows. The tests of the command line are built for the host then,
 * with TEST_UNDER_WINE. */
#ifndef TESTS_SYSTEM_H
#define TESTS_SYSTEM_H

#include <criterion/criterion.h>

#if defined(_WIN32) || defined(TEST_UNDER_WINE)
#define BY_SYSTEM(on_posix, on_windows) on_windows
#else
#define BY_SYSTEM(on_posix, on_windows) on_posix
#endif

/* Under ASan, a test does less of what goes to LLVM or a driver, whose code is slow there. */
#ifdef __SANITIZE_ADDRESS__
#define BY_BUILD(plain, sanitized) sanitized
#else
#define BY_BUILD(plain, sanitized) plain
#endif

#define MODULE BY_SYSTEM(".so", ".dll")
#define LET_OTHERS_WRITE(path) BY_SYSTEM(chmod(path, 0666), allow_everyone(path))

#define SKIP_ON_WINDOWS(reason)                                                                    \
    do {                                                                                           \
        if (BY_SYSTEM(false, true))                                                                \
            cr_skip_test(reason);                                                                  \
    } while (0)

#endif
